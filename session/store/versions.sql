-- The versions of files, for all sessions. Each is cut into chunks where its content says so, and a chunk is
-- stored once, so a version costs about as much as it differs from the others.
CREATE TABLE versions (number INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE, size INTEGER NOT NULL) STRICT;
CREATE TABLE chunks (number INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, bytes BLOB NOT NULL) STRICT;
CREATE TABLE parts (
    version  INTEGER NOT NULL REFERENCES versions ON DELETE CASCADE,
    position INTEGER NOT NULL,
    chunk    INTEGER NOT NULL REFERENCES chunks,
    PRIMARY KEY (version, position)
) STRICT, WITHOUT ROWID;
CREATE INDEX parts_by_chunk ON parts (chunk);

-- The versions that a session's entries name. A version goes once neither this table nor the next has it.
CREATE TABLE holds (
    session TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    version INTEGER NOT NULL REFERENCES versions,
    turn    TEXT NOT NULL, -- The last that named it.
    used_at INTEGER NOT NULL,
    added   INTEGER NOT NULL, -- The bytes of the chunks that came with it.
    PRIMARY KEY (session, version)
) STRICT, WITHOUT ROWID;
CREATE INDEX holds_by_version ON holds (version);

-- The list of /recover. People type its numbers, so none is used twice.
CREATE TABLE kept (
    number  INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    batch   TEXT NOT NULL,
    kept_at INTEGER NOT NULL,
    cause   TEXT NOT NULL,
    path    BLOB NOT NULL,
    kind    TEXT NOT NULL,
    mode    INTEGER NOT NULL,
    version INTEGER NOT NULL REFERENCES versions
) STRICT;
CREATE INDEX kept_by_batch ON kept (batch);
CREATE INDEX kept_by_session ON kept (session);
CREATE INDEX kept_by_version ON kept (version);

-- The steps of the writes that have begun and not ended. After a kill they are taken back.
CREATE TABLE steps (
    position INTEGER PRIMARY KEY,
    session  TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    write    TEXT NOT NULL,
    path     BLOB NOT NULL,
    change   TEXT NOT NULL -- checkpoint.Change as JSON
) STRICT;
