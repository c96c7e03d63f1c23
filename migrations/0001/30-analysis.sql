-- Trials and events. Rows that people wrote are marked, and no rebuild touches them.

CREATE TABLE trial_signals (
  at_ns    INTEGER NOT NULL,
  stream   INTEGER NOT NULL, -- with seq, the datagram; 0 for a person's
  seq      INTEGER NOT NULL,
  exercise INTEGER NOT NULL, -- -1 for every exercise
  signal   TEXT    NOT NULL, -- heard (an exercise's first PDU), start, recess or stop
  by_hand  INTEGER NOT NULL  -- 1 if a person gave it
);

-- What people wrote about trials.
CREATE TABLE trial_notes (
  id        INTEGER PRIMARY KEY,
  exercise  INTEGER NOT NULL, -- -1 for every exercise
  opened_ns INTEGER,          -- the start that the signals gave; NULL for an added trial
  start_ns  INTEGER,          -- NULL where the signals' time stands
  end_ns    INTEGER,
  name      TEXT    NOT NULL,
  tags      TEXT    NOT NULL, -- a JSON object of strings
  excluded  INTEGER NOT NULL,
  removed   INTEGER NOT NULL
);

-- The outcome of the two tables above, written out for people to query.
CREATE TABLE trials (
  exercise  INTEGER NOT NULL,
  number    INTEGER NOT NULL,
  start_ns  INTEGER NOT NULL,
  end_ns    INTEGER,          -- NULL if it runs to the end of the recording
  recess_ns INTEGER NOT NULL,
  origin    TEXT    NOT NULL,
  name      TEXT    NOT NULL,
  tags      TEXT    NOT NULL,
  excluded  INTEGER NOT NULL,
  PRIMARY KEY (exercise, number)
) WITHOUT ROWID;

CREATE TABLE events (
  at_ns          INTEGER NOT NULL,
  found_ns       INTEGER NOT NULL, -- with stream and seq, the datagram that showed it
  stream         INTEGER NOT NULL,
  seq            INTEGER NOT NULL,
  part           INTEGER NOT NULL, -- counts that datagram's events
  exercise       INTEGER NOT NULL,
  kind           TEXT    NOT NULL,
  actor          TEXT,
  actor_force    INTEGER,
  actor_marking  TEXT,
  target         TEXT,
  target_force   INTEGER,
  target_marking TEXT,
  subject        TEXT,
  outcome        TEXT,
  detail         TEXT,
  munition       TEXT,
  round          TEXT,             -- the ID that joins a shot to its detonation
  range_m        REAL,
  x              REAL,
  y              REAL,
  z              REAL,
  joined_ns      INTEGER,          -- a shot's detonation, or a detonation's shot
  joined_x       REAL,
  joined_y       REAL,
  joined_z       REAL,
  pdu            BLOB,             -- for an object or paint, the PDU that did it
  PRIMARY KEY (at_ns, found_ns, stream, seq, part)
) WITHOUT ROWID;
CREATE INDEX events_of_scene ON events (at_ns) WHERE kind IN ('object', 'paint');
