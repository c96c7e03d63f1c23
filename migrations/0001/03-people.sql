-- What people wrote. No rebuild touches it.

CREATE TABLE bookmarks (
  id    INTEGER PRIMARY KEY AUTOINCREMENT,
  at_ns INTEGER NOT NULL,
  name  TEXT    NOT NULL,
  note  TEXT    NOT NULL
);

CREATE TABLE settings (
  name  TEXT PRIMARY KEY,
  value BLOB NOT NULL
);
