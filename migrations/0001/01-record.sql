-- The record: what was received, and what is known to be missing from it.
-- Every *_ns column is an absolute time in nanoseconds since 1970 UTC.

CREATE TABLE recording (
  id            INTEGER PRIMARY KEY CHECK (id = 1),
  start_ns      INTEGER,          -- position 0; NULL while nothing has a time
  end_ns        INTEGER,
  closed        INTEGER NOT NULL, -- 0 while it is written, and after a kill
  stale_from_ns INTEGER,          -- derived rows from here on await a rebuild
  settled_ns    INTEGER,          -- at a hub, every site has reported up to here
  longest_block INTEGER NOT NULL  -- the greatest max_ns - min_ns of any block
);
INSERT INTO recording VALUES (1, NULL, NULL, 0, NULL, NULL, 0);

CREATE TABLE streams (
  id         INTEGER PRIMARY KEY,
  site       TEXT    NOT NULL,
  kind       TEXT    NOT NULL,           -- live, file or carried
  name       TEXT    NOT NULL,
  loss_known INTEGER NOT NULL,           -- 0 if its source cannot count drops
  datagrams  INTEGER NOT NULL DEFAULT 0, -- stored, and so the next sequence number
  bytes      INTEGER NOT NULL DEFAULT 0,
  copies     INTEGER NOT NULL DEFAULT 0, -- of those stored, second sightings
  filtered   INTEGER NOT NULL DEFAULT 0, -- left out on request
  other      INTEGER NOT NULL DEFAULT 0, -- packets left out as not DIS
  gathered   INTEGER NOT NULL DEFAULT 0, -- 1 if it is a site's, and its corrections apply
  latest_ns  INTEGER NOT NULL DEFAULT 0, -- the latest of its own times
  echoes     INTEGER NOT NULL DEFAULT 0, -- of those stored, heard first at another site
  echo_bytes INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE blocks (
  id        INTEGER PRIMARY KEY, -- changes when blocks are sealed: never refer to it
  stream    INTEGER NOT NULL REFERENCES streams,
  first_seq INTEGER NOT NULL,
  last_seq  INTEGER NOT NULL,
  min_ns    INTEGER NOT NULL,    -- corrected, where data has the stream's own times
  max_ns    INTEGER NOT NULL,
  codec     INTEGER NOT NULL,
  crc       INTEGER NOT NULL,    -- CRC-32 of data
  data      BLOB    NOT NULL
);
CREATE UNIQUE INDEX blocks_by_seq ON blocks (stream, first_seq);
CREATE INDEX blocks_by_start ON blocks (min_ns, stream, first_seq, max_ns, last_seq);
CREATE INDEX blocks_by_end ON blocks (max_ns, stream, last_seq, min_ns, first_seq);

CREATE TABLE gaps (
  stream   INTEGER NOT NULL REFERENCES streams,
  start_ns INTEGER NOT NULL,
  end_ns   INTEGER NOT NULL,
  lost     INTEGER, -- datagrams; NULL if unknown
  cause    TEXT    NOT NULL
);

-- What a reviewer should know about the recording itself, such as a clock step.
CREATE TABLE incidents (
  at_ns INTEGER NOT NULL,
  text  TEXT    NOT NULL
);
