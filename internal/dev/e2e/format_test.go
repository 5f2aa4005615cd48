package e2e_test

import (
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite"

	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

var recordFormat = flag.Bool("record-format", false, "add a fixture for the database's present format to testdata")

// A fixture's database names this folder in place of the bed in which it was made.
const fixtureRoot = "/fixture"

const (
	fixtureSettings = "[permissions]\nallow = [\"shell(echo *)\"]\n"
	fixtureCommand  = "cp notes.txt copy.txt"
)

const schema = "SELECT sql FROM sqlite_schema WHERE sql NOT NULL ORDER BY name"

func newWorldsDatabase(t *testing.T) *sql.DB {
	w := &world{Bed: testbed.New(t), t: t}
	w.session()
	return w.database()
}

// The fixtures are never changed: each is what a released version left behind.
func TestWhatAnyReleaseStoredOpensWhole(t *testing.T) {
	fixtures, err := filepath.Glob("testdata/format-*")
	require.NoError(t, err)
	require.NotEmpty(t, fixtures)
	for _, fixture := range fixtures {
		t.Run(filepath.Base(fixture), func(t *testing.T) {
			w := newWorld(t, shell("echo trusted /*"), shell(fixtureCommand), say("Still here."))
			want := w.restore(fixture)
			editor := w.Editor()
			found := testbed.Call(editor, api.SessionList, api.ListParams{Query: "heron"}).Sessions
			require.Len(t, found, 1)
			s := editor.Attach(found[0].ID)

			got := s.State()
			assert.Equal(t, want.Items, got.Items)
			assert.Equal(t, want.Draft, got.Draft)
			assert.Equal(t, want.Session.Title, got.Session.Title)
			assert.Equal(t, want.Session.Usage, got.Session.Usage)
			assert.Contains(t, history(s), "note the heron")

			assert.Equal(t, column(t, newWorldsDatabase(t), schema), column(t, w.database(), schema), "a migration ends with the present tables")
			draft(s, 1, "")
			kept := testbed.Call(editor, api.ChatComplete, api.CompleteParams{SessionID: s.ID, Text: "/recover "}).Choices
			require.Len(t, kept, 2)
			assert.Equal(t, []string{"undone.txt", "notes.txt"}, []string{kept[0].Label, kept[1].Label})
			assert.Equal(t, []string{"1"}, column(t, w.database(), "PRAGMA auto_vacuum"), "it gives space back")
			s.Turn("/redo")
			assert.Equal(t, "undone\r\n", w.Read("undone.txt"))

			// Nothing asks: the folder is still trusted, and the rule still saved. A plain echo would need no rule.
			assert.Equal(t, "Still here.", last(s.Turn("go on")).Text)
			earlier := w.model.Requests()[0].Messages
			assert.Equal(t, 1, earlier[0].Images)
			assert.Equal(t, "write", earlier[1].Calls[0].Name)
			assert.Equal(t, "Noted and copied.", earlier[5].Text)

			for range 3 {
				testbed.Call(editor, api.SessionUndo, params(s))
			}
			assert.Equal(t, "before\n", w.Read("notes.txt"))
			assert.NoFileExists(t, w.Path("copy.txt"))
		})
	}
}

func TestThePresentFormatHasAFixture(t *testing.T) {
	first := write("notes.txt", "a grey heron\n")
	first.Reasoning = "Write it down."
	w := newWorld(t, first, shell(fixtureCommand), say("Noted and copied."), write("undone.txt", "undone\r\n"), say("Written."))
	s := w.session()
	var format int
	require.NoError(t, w.database().QueryRow("PRAGMA user_version").Scan(&format))
	fixture := fmt.Sprintf("testdata/format-%d", format)
	if *recordFormat {
		w.record(fixture, s)
	}
	require.DirExists(t, fixture, "add it with: go test ./internal/dev/e2e -run PresentFormat -record-format")

	stored, err := sql.Open("sqlite", "file:"+fixture+"/agentls.db?immutable=1")
	require.NoError(t, err)
	defer stored.Close()
	assert.Equal(t, column(t, stored, schema), column(t, w.database(), schema), "new tables need a new format and a migration")
}

// record fills every table, and keeps the database with what a client saw of it.
func (w *world) record(fixture string, s *testbed.Session) {
	require.NoError(w.t, os.MkdirAll("testdata", 0o750))
	require.NoError(w.t, os.Mkdir(fixture, 0o750))
	w.Write(".agentls/config.toml", fixtureSettings)
	w.Write("notes.txt", "before\n")
	testbed.Call(s.Editor, api.FolderTrust, api.TrustParams{})
	image := []state.Attachment{{Kind: state.AttachmentImage, MimeType: "image/gif", Data: "R0lGODlhAQABAIAAAP///wAAACwAAAAAAQABAAACAkQBADs="}}
	attached := append([]state.Attachment{{Kind: state.AttachmentFile, Path: "notes.txt"}}, image...)
	prompt := testbed.Call(s.Editor, api.ChatSend, api.SendParams{SessionID: s.ID, Text: "note the heron", Attachments: attached}).ItemID
	s.Respond(s.AwaitApproval(), allow)
	s.Respond(s.AwaitApproval(), state.Answer{OptionID: state.OptionAllowAlways})
	s.AwaitIdle(prompt)
	answerOnce(s, allow)
	testbed.Call(s.Editor, api.SessionUndo, params(s))
	testbed.Call(s.Editor, api.DraftUpdate, api.DraftParams{SessionID: s.ID, DraftSeq: 1, Text: "half typed ✍", Cursor: new(4), Attachments: image})

	seen, err := json.MarshalIndent(s.State(), "", "  ")
	require.NoError(w.t, err)
	require.NoError(w.t, os.WriteFile(fixture+"/snapshot.json", []byte(strings.ReplaceAll(string(seen), w.Root, fixtureRoot)+"\n"), 0o600))
	s.Editor.Close()
	require.Zero(w.t, w.Run("daemon", "stop").Code)
	db := w.database()
	relocate(w.t, db, w.Root, fixtureRoot)
	_, err = db.Exec("VACUUM INTO ?", fixture+"/agentls.db")
	require.NoError(w.t, err)
}

// restore puts a fixture's database and the files of its time into the bed.
func (w *world) restore(fixture string) state.Snapshot {
	fixture, err := filepath.Abs(fixture)
	require.NoError(w.t, err)
	w.Write(filepath.Join(w.Env.DataDir(), "agentls.db"), w.Read(fixture+"/agentls.db"))
	db := w.database()
	relocate(w.t, db, fixtureRoot, w.Root)
	// Versions of files are kept for 30 days, and the fixture is older than that.
	for _, update := range column(w.t, db, `SELECT format('UPDATE %s SET %s = unixepoch() * 1000', t.name, c.name)
		FROM pragma_table_list t, pragma_table_info(t.name) c WHERE t.strict AND c.name IN ('used_at', 'kept_at')`) {
		_, err := db.Exec(update)
		require.NoError(w.t, err, update)
	}
	_, err = db.Exec("UPDATE sessions SET updated_at = unixepoch() * 1000")
	require.NoError(w.t, err)
	require.NoError(w.t, db.Close())
	w.Write(".agentls/config.toml", fixtureSettings)
	w.Write("notes.txt", "a grey heron\n")
	w.Write("copy.txt", "a grey heron\n")
	return decode[state.Snapshot](w.t, strings.ReplaceAll(w.Read(fixture+"/snapshot.json"), fixtureRoot, w.Root))
}

func (w *world) database() *sql.DB {
	db, err := sql.Open("sqlite", filepath.Join(w.Env.DataDir(), "agentls.db"))
	require.NoError(w.t, err)
	w.t.Cleanup(func() { assert.NoError(w.t, db.Close()) })
	return db
}

// relocate replaces a folder's name wherever the database has it.
func relocate(t *testing.T, db *sql.DB, from, to string) {
	for _, update := range column(t, db, `
		SELECT format('UPDATE %s SET %s = CAST(replace(%s, ?1, ?2) AS %s) WHERE instr(CAST(%s AS TEXT), ?1)', t.name, c.name, c.name, c.type, c.name)
		FROM pragma_table_list t, pragma_table_info(t.name) c WHERE t.strict AND c.type IN ('TEXT', 'BLOB')`) {
		_, err := db.Exec(update, from, to)
		require.NoError(t, err, update)
	}
}

func column(t *testing.T, db *sql.DB, query string) (values []string) {
	rows, err := db.Query(query)
	require.NoError(t, err)
	defer rows.Close()
	for rows.Next() {
		var value string
		require.NoError(t, rows.Scan(&value))
		values = append(values, value)
	}
	require.NoError(t, rows.Err())
	return values
}
