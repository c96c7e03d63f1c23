-- Voice. A microphone's sound is part of the record; its clips are the gate's
-- reading of it. Radio clips and their runs are derived from the blocks.
-- Each index on a length lets a query for a window know how far back to look.

CREATE TABLE clips (
  id              INTEGER PRIMARY KEY, -- changes when clips are rebuilt
  channel         TEXT    NOT NULL,    -- a microphone's name, or a net
  source          TEXT    NOT NULL,    -- mic or radio
  start_ns        INTEGER NOT NULL,
  end_ns          INTEGER NOT NULL,
  talk_ns         INTEGER NOT NULL,    -- the sum of the speech
  speech          TEXT    NOT NULL,    -- JSON: [from, to] pairs, in ns after start_ns
  leak            INTEGER NOT NULL,    -- 1 if it holds only a neighbour's voice
  rate            INTEGER NOT NULL,    -- samples a second
  unplayable      TEXT,                -- the reason, if it is
  -- The rest is NULL for a microphone.
  exercise        INTEGER,
  site            INTEGER,
  application     INTEGER,
  number          INTEGER,
  radio           INTEGER,
  intercom        INTEGER,
  frequency_hz    INTEGER,             -- NULL if no Transmitter gave it
  encoding        INTEGER,
  silence_ns      INTEGER,             -- lost packets and pauses
  first_signal_ns INTEGER,             -- arrivals
  last_signal_ns  INTEGER
);
CREATE INDEX clips_by_start ON clips (start_ns, end_ns);
CREATE INDEX clips_by_length ON clips (end_ns - start_ns);
CREATE INDEX clips_by_last_signal ON clips (last_signal_ns);

-- A run is some Signals of a clip's radio with no loss between them.
CREATE TABLE clip_runs (
  clip     INTEGER NOT NULL,
  n        INTEGER NOT NULL,
  start_ns INTEGER NOT NULL,
  end_ns   INTEGER NOT NULL,
  samples  INTEGER NOT NULL,
  signals  INTEGER NOT NULL,
  at_ns    INTEGER NOT NULL, -- with stream and seq, the datagram of its first Signal
  stream   INTEGER NOT NULL,
  seq      INTEGER NOT NULL,
  skip     INTEGER NOT NULL, -- the radio's voice Signals before it in that datagram
  last_ns  INTEGER NOT NULL, -- the arrival of its last Signal
  PRIMARY KEY (clip, n)
) WITHOUT ROWID;
CREATE INDEX clip_runs_by_start ON clip_runs (start_ns);
CREATE INDEX clip_runs_by_length ON clip_runs (end_ns - start_ns);

CREATE TABLE mics (
  channel     TEXT PRIMARY KEY,
  input       TEXT    NOT NULL, -- the device or file
  continuous  INTEGER NOT NULL, -- 1 if the sound between its clips is kept too
  site        TEXT    NOT NULL, -- where it stood; empty if that has no name
  name        TEXT    NOT NULL, -- its channel there, which another site may have too
  gathered_ns INTEGER NOT NULL  -- at a hub, how far its sound has come, on the site's clock
) WITHOUT ROWID;

CREATE TABLE mic_sound (
  channel  TEXT    NOT NULL,
  start_ns INTEGER NOT NULL,
  end_ns   INTEGER NOT NULL,
  flac     BLOB    NOT NULL -- a whole FLAC file, 16-bit mono
);
CREATE INDEX mic_sound_by_start ON mic_sound (channel, start_ns, end_ns);
CREATE INDEX mic_sound_by_length ON mic_sound (end_ns - start_ns);
