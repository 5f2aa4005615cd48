CREATE TABLE sessions (
    number     INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    cwd        TEXT NOT NULL,
    title      TEXT NOT NULL,
    has_draft  INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    record     TEXT NOT NULL -- session.Record as JSON
) STRICT;
CREATE INDEX sessions_by_age ON sessions (updated_at);
CREATE INDEX sessions_by_folder ON sessions (cwd, updated_at);

CREATE TABLE drafts (
    session TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE,
    draft   TEXT NOT NULL -- state.Draft as JSON
) STRICT;

-- A position has its session's number above the low 32 bits, so a search needs no join.
CREATE TABLE items (
    position   INTEGER PRIMARY KEY,
    session    TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    id         TEXT NOT NULL,
    open       INTEGER NOT NULL,
    searchable INTEGER NOT NULL,
    item       TEXT NOT NULL, -- state.Item as JSON
    UNIQUE (session, id)
) STRICT;
CREATE INDEX items_in_order ON items (session, position);
CREATE INDEX open_items ON items (session, position) WHERE open;

-- The words of finished prompts and replies, by position.
CREATE VIRTUAL TABLE words USING fts5 (text, content = '', contentless_delete = 1);
CREATE TRIGGER index_new_item AFTER INSERT ON items WHEN new.searchable BEGIN
    INSERT INTO words (rowid, text) VALUES (new.position, new.item ->> 'text');
END;
CREATE TRIGGER index_finished_item AFTER UPDATE ON items WHEN new.searchable AND NOT old.searchable BEGIN
    INSERT INTO words (rowid, text) VALUES (new.position, new.item ->> 'text');
END;
CREATE TRIGGER unindex_item AFTER DELETE ON items WHEN old.searchable BEGIN
    DELETE FROM words WHERE rowid = old.position;
END;

-- The model's history. Rows are only ever added.
CREATE TABLE messages (
    session TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    id      INTEGER NOT NULL,
    parent  INTEGER NOT NULL,
    turn    TEXT NOT NULL,
    message TEXT NOT NULL, -- session.Message as JSON
    PRIMARY KEY (session, id)
) STRICT;

-- What turns did to files. A path is a blob because it need not be UTF-8.
CREATE TABLE entries (
    position INTEGER PRIMARY KEY,
    session  TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    turn     TEXT NOT NULL,
    undone   INTEGER NOT NULL,
    path     BLOB NOT NULL,
    change   TEXT NOT NULL -- checkpoint.Change as JSON
) STRICT;
CREATE INDEX entries_by_turn ON entries (session, turn);

-- Turns that lack a checkpoint.
CREATE TABLE gaps (
    session TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    turn    TEXT NOT NULL,
    cause   TEXT NOT NULL,
    PRIMARY KEY (session, turn)
) STRICT;

CREATE TABLE undos (
    position INTEGER PRIMARY KEY,
    session  TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    undo     TEXT NOT NULL -- session.Undo as JSON
) STRICT;
CREATE INDEX undos_by_session ON undos (session);

CREATE TABLE prompts (
    position   INTEGER PRIMARY KEY,
    session    TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    cwd        TEXT NOT NULL,
    message_id TEXT NOT NULL,
    item_id    TEXT NOT NULL,
    text       TEXT NOT NULL
) STRICT;
CREATE INDEX prompts_by_folder ON prompts (cwd, position);
CREATE INDEX prompts_by_message ON prompts (session, message_id);

CREATE TABLE rules (cwd TEXT NOT NULL, rule TEXT NOT NULL, PRIMARY KEY (cwd, rule)) STRICT;
CREATE TABLE trust (cwd TEXT PRIMARY KEY, digest TEXT NOT NULL) STRICT;
