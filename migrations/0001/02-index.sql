-- Derived from the blocks, and rebuilt from them on request.

CREATE TABLE keyframes (
  at_ns       INTEGER NOT NULL, -- with stream and seq, the first key not reflected
  stream      INTEGER NOT NULL,
  seq         INTEGER NOT NULL,
  pdus_before INTEGER NOT NULL,
  codec       INTEGER NOT NULL,
  crc         INTEGER NOT NULL,
  data        BLOB    NOT NULL,
  UNIQUE (at_ns, stream, seq)
);

CREATE TABLE pdu_counts (
  exercise INTEGER NOT NULL,
  type     INTEGER NOT NULL,
  pdus     INTEGER NOT NULL,
  PRIMARY KEY (exercise, type)
) WITHOUT ROWID;

-- Marking, force and type are those of the latest Entity State.
CREATE TABLE entities (
  exercise    INTEGER NOT NULL,
  site        INTEGER NOT NULL,
  application INTEGER NOT NULL,
  number      INTEGER NOT NULL,
  marking     TEXT    NOT NULL,
  force       INTEGER NOT NULL,
  type        TEXT    NOT NULL,
  first_ns    INTEGER NOT NULL,
  last_ns     INTEGER NOT NULL,
  states      INTEGER NOT NULL,
  PRIMARY KEY (exercise, site, application, number)
) WITHOUT ROWID;

CREATE TABLE defects (
  sender    TEXT    NOT NULL, -- address and port
  defect    TEXT    NOT NULL,
  malformed INTEGER NOT NULL, -- 0 for a quirk, which still decodes
  datagrams INTEGER NOT NULL,
  first_ns  INTEGER NOT NULL,
  example   TEXT    NOT NULL,
  PRIMARY KEY (sender, defect)
) WITHOUT ROWID;
