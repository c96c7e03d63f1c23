-- Several sites on one clock.

-- What to add to a stream's own time to get the exercise's. It is linear between
-- rows, and constant before the first and after the last.
CREATE TABLE corrections (
  stream         INTEGER NOT NULL REFERENCES streams,
  own_ns         INTEGER NOT NULL,
  offset_ns      INTEGER NOT NULL,
  uncertainty_ns INTEGER NOT NULL,
  PRIMARY KEY (stream, own_ns)
) WITHOUT ROWID;

-- Derived: the datagrams that another site heard first. Rows do not overlap.
CREATE TABLE echoes (
  at_ns   INTEGER NOT NULL, -- with stream and seq, the key of the row's first echo
  stream  INTEGER NOT NULL,
  seq     INTEGER NOT NULL,
  last_ns INTEGER NOT NULL,
  codec   INTEGER NOT NULL,
  crc     INTEGER NOT NULL,
  data    BLOB    NOT NULL,
  UNIQUE (at_ns, stream, seq)
);
