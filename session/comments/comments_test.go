package comments

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session/checkpoint"
	"agentls/session/masks"
	"agentls/session/policy"
	"agentls/session/scope"
	"agentls/session/secret"
	"agentls/session/state"
	"agentls/session/stored"
	"agentls/session/undo"
	"agentls/session/workspace"
)

// desk is a book whose worktree has the changes that a test gives it.
type desk struct {
	Book
	stored.InMemory
	t       *testing.T
	dir     string
	changes []state.FileChange
}

// journal has the files that a test's session has made.
type journal struct {
	undo.Store
	made []undo.Entry
}

func (j *journal) Entries(string) ([]undo.Entry, error) { return j.made, nil }

// create writes a file as the session would.
func (d *desk) create(name, words string) {
	d.write(name, text(words))
	j := d.Source.Journal.Store.(*journal)
	change := checkpoint.Change{Path: filepath.Join(d.dir, name), After: checkpoint.NewVersion(0o600, []byte(words))}
	j.made = append(j.made, undo.Entry{Change: change})
}

func (d *desk) ChangeComments(change func() (bool, error)) error {
	_, err := change()
	return err
}

func (d *desk) SaveComments()  {}
func (d *desk) Missing() error { return nil }

func (d *desk) FileChanges(context.Context, string) ([]state.FileChange, error) {
	return d.changes, nil
}

func newDesk(t *testing.T) *desk {
	d := &desk{t: t, dir: workspace.RealPath(t.TempDir())}
	files, home := workspace.NewHub().Open(d.dir, nil), t.TempDir()
	made := undo.Journal{Store: &journal{}, Files: files}
	d.Book = Book{d, scope.Source{Journal: made, Worktree: d, Masks: masks.Masks{
		Memory: &secret.Memory{}, Files: files, Rules: func() policy.Rules { return policy.Rules{Root: d.dir, Home: home} },
	}}}
	return d
}

// text makes a line of each word.
func text(words string) string { return strings.ReplaceAll(words, " ", "\n") + "\n" }

func (d *desk) write(name, content string) {
	path := filepath.Join(d.dir, name)
	require.NoError(d.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(d.t, os.WriteFile(path, []byte(content), 0o600))
}

func (d *desk) change(name, before, after string) {
	d.write(name, text(after))
	d.changes = append(d.changes, state.FileChange{Diff: state.Diff{Path: name}, Before: text(before), After: text(after)})
}

func (d *desk) add(path string, line, end int, before *state.Scope) state.Comment {
	c, err := d.Add(d.t.Context(), state.Comment{Path: path, Line: line, EndLine: end, Text: "look"}, before)
	require.NoError(d.t, err)
	return c
}

// places marks a comment on removed lines with "-", and an outdated one with "?".
func (d *desk) places() string {
	var all []string
	for _, c := range d.List() {
		all = append(all, Place(c)+map[bool]string{true: "-"}[c.Removed]+map[bool]string{true: "?"}[c.Outdated])
	}
	return strings.Join(all, " ")
}

func TestACommentFollowsAMovedFileButNotALineThatReadsTheSame(t *testing.T) {
	d := newDesk(t)
	d.write("f", text("a b c } d e f"))
	d.add("f", 4, 4, nil)
	d.create("other", "x y } z")
	require.NoError(t, os.Remove(filepath.Join(d.dir, "f")))
	assert.Equal(t, "f:1?", d.places())

	d.create("sub/g", "new a b c } d e f")
	assert.Equal(t, "sub/g:5", d.places())

	require.NoError(t, os.Remove(filepath.Join(d.dir, "sub/g")))
	d.write("f", text("a b c } d e f"))
	assert.Equal(t, "f:4", d.places(), "as after an undo")
}

func TestACommentFollowsItsLines(t *testing.T) {
	for name, c := range map[string]struct {
		before      string
		line, end   int
		after, want string
	}{
		"lines above":              {"a b c", 2, 3, "x y a b c", "f:4-5"},
		"both neighbours changed":  {"a b c", 2, 2, "x y b z", "f:3"},
		"moved":                    {"a b c d e", 1, 2, "c d e a b", "f:4-5"},
		"changed":                  {"a b c", 2, 2, "x a B c", "f:3?"},
		"a line put inside":        {"a b c d", 2, 3, "a b x c d", "f:2?"},
		"removed at the end":       {"a b c", 3, 3, "a b", "f:2?"},
		"a twin comes nearer":      {"f } g }", 2, 2, "h } f } g }", "f:4"},
		"a twin inherits nothing":  {"f 1 } g 2 }", 3, 3, "g 2 }", "f:1?"},
		"a copy of it comes above": {"f 1 2 } g", 2, 3, "h 1 2 } f 1 2 } g", "f:6-7"},
		"a twin goes":              {"f } g } h }", 4, 4, "g } h }", "f:2"},
		"other line endings":       {"a b c", 1, 2, "\ufeffa\r b\r c\r", "f:1-2"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.write("f", text(c.before))
			first := Place(d.add("f", c.line, c.end, nil))
			d.write("f", text(c.after))
			assert.Equal(t, c.want, d.places())
			require.NoError(t, os.Remove(filepath.Join(d.dir, "f")))
			assert.Equal(t, "f:1?", d.places())
			d.write("f", text(c.before))
			assert.Equal(t, first, d.places(), "an undo brings it back")
		})
	}
}

func TestCommentsOnTheLeftSideOfADiff(t *testing.T) {
	d := newDesk(t)
	d.change("f", "a b c d e f", "x y a c D e")
	left := &state.Scope{Kind: state.ScopeWorktree}
	assert.Equal(t, "b", d.add("f", 2, 2, left).Quote)
	d.add("f", 3, 3, left)
	d.add("f", 4, 5, left)
	d.add("f", 6, 6, left)
	assert.Equal(t, "f:4- f:4 f:5- f:7-", d.places())
	d.write("f", text("a c D e"))
	assert.Equal(t, "f:2- f:2 f:3- f:5-", d.places())
	d.write("f", text("a b c D e"))
	assert.Equal(t, "f:2-? f:3 f:4- f:6-", d.places())
}

func TestBadCommentsAreRefused(t *testing.T) {
	d := newDesk(t)
	d.write("f", "a\n")
	for want, draft := range map[string]state.Comment{
		"is empty":          {Path: "f", Line: 1, Text: " \n"},
		"up to 16 KiB":      {Path: "f", Line: 1, Text: strings.Repeat("x", MaxText+1)},
		"no file g":         {Path: "g", Line: 1, Text: "x"},
		"count from 1":      {Path: "f", Text: "x"},
		"and so no line 2":  {Path: "f", Line: 1, EndLine: 2, Text: "x"},
		"cannot come befor": {Path: "f", Line: 2, EndLine: 1, Text: "x"},
	} {
		_, err := d.Add(t.Context(), draft, nil)
		assert.ErrorContains(t, err, want)
	}
	assert.ErrorContains(t, d.Keep("gone"), "no comment")

	var findings []Finding
	for n := range Max + 1 {
		findings = append(findings, Finding{Path: "f", Text: fmt.Sprint(n)})
	}
	ids, left := d.Propose("codex", findings, nil)
	assert.Len(t, ids, Max)
	assert.Len(t, left, 1)
	_, err := d.Add(t.Context(), state.Comment{Path: "f", Line: 1, Text: "x"}, nil)
	assert.ErrorContains(t, err, "up to 200 comments")
}

func TestAQuoteHoldsNoSecret(t *testing.T) {
	d := newDesk(t)
	body := strings.Repeat("MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj\n", 3)
	d.write(".env", "TOKEN=hunter2hunter2\n")
	d.write("f", "use(hunter2hunter2)\n-----BEGIN PRIVATE KEY-----\n"+body+"-----END PRIVATE KEY-----\n")
	assert.Empty(t, d.add(".env", 1, 1, nil).Quote)
	assert.Equal(t, "use([secret: TOKEN])", d.add("f", 1, 1, nil).Quote)
	assert.NotContains(t, d.add("f", 4, 4, nil).Quote, "MIIE")
}

func TestFindingsFindTheirPlace(t *testing.T) {
	d := newDesk(t)
	d.change("src/f.go", "a", "a b c")
	d.change("one/same.go", "a", "b")
	d.change("two/same.go", "a", "b")
	d.write("caller.go", text("x y"))
	d.changes = append(d.changes, state.FileChange{Diff: state.Diff{Path: "gone.go", Deleted: true}, Before: "a\n"})
	d.write("src/f.go", text("meanwhile a b c"))
	for want, findings := range map[string][]Finding{
		"src/f.go:3": {
			{Path: "src/f.go", Line: 2}, {Path: "b/src/f.go", Line: 2}, {Path: "`./src/f.go`", Line: 2},
			{Path: d.dir + "/src/f.go", Line: 2}, {Path: `src\f.go`, Line: 2}, {Path: "f.go", Line: 2},
			{Path: "top/src/f.go", Line: 2}, {Path: "src/f.go", Line: 40, Code: " b"},
		},
		"src/f.go:3-4": {{Path: "src/f.go", Line: 2, EndLine: 99}},
		"src/f.go:2":   {{Path: "src/f.go"}},
		"caller.go:2":  {{Path: "a/caller.go", Line: 7}},
		"gone.go:1-":   {{Path: "a/gone.go", Line: 7}},
		"":             {{Path: "same.go"}, {Path: "/etc/passwd"}, {Path: "../x"}, {Path: "nope"}, {Path: "src"}},
	} {
		for _, f := range findings {
			f.EndLine = max(f.Line, f.EndLine)
			ids, left := d.Propose("codex", []Finding{f, f}, d.changes)
			assert.Equal(t, want, d.places(), f)
			assert.Equal(t, want == "", len(left) > 0, f)
			require.NoError(t, d.Drop(ids...))
		}
	}
}

func TestOnlyWhatWasSentIsRemoved(t *testing.T) {
	d := newDesk(t)
	d.write("f", text("a ``` c"))
	d.add("f", 1, 2, nil)
	ids, _ := d.Propose("codex", []Finding{{Path: "f", Line: 3, EndLine: 3, Text: "one"}, {Path: "f", Text: "two"}}, nil)
	require.NoError(t, d.Edit(ids[0], "mine\r\nnow"))
	require.EqualError(t, d.Send(func(string) error { return errors.New("full") }), "full")
	assert.Len(t, d.List(), 3)

	d.write("f", text("a ``` C"))
	require.NoError(t, d.Send(func(prompt string) error {
		assert.Equal(t, "Address 2 comments from my review.\n\n1. f:1-2\n````\na\n```\n````\nlook\n\n"+
			"2. f:3 (the lines have changed since)\n```\nc\n```\nFound by codex:\nmine\nnow", prompt)
		return nil
	}))
	require.Len(t, d.List(), 1)
	assert.Equal(t, "two", d.List()[0].Text)
}

func TestACommentThatIsSentAgainIsAddedOnce(t *testing.T) {
	d := newDesk(t)
	d.write("a", text("one two"))
	draft := state.Comment{ID: "mine", Path: "a", Line: 2, Text: "look"}
	_, err := d.Add(t.Context(), draft, nil)
	require.NoError(t, err)

	d.write("a", text("one"))
	draft.Text = "look again"
	again, err := d.Add(t.Context(), draft, nil)
	require.NoError(t, err)
	assert.Equal(t, []state.Comment{again}, d.List())
	assert.Equal(t, []string{"mine", "look again", "two"}, []string{again.ID, again.Text, again.Quote})

	draft.ID, draft.Line = strings.Repeat("x", maxID+1), 1
	_, err = d.Add(t.Context(), draft, nil)
	assert.ErrorContains(t, err, "up to 64 bytes")
}
