package tools_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/session/state"
)

func patch(lines ...string) scripted.Call {
	return call("apply_patch", args{"input": "*** Begin Patch\n" + strings.Join(lines, "\n") + "\n*** End Patch"})
}

func TestAPatchHasOneApprovalAndOneUndo(t *testing.T) {
	bed := testbed.New(t)
	bed.Write("run.sh", "one\r\ntwo\r\n")
	bed.Write("old", "old\n")
	require.NoError(t, os.Chmod(bed.Path("run.sh"), 0o750))
	turn := start(bed, state.ModeAsk, patch(
		"*** Update File: run.sh", "*** Move to: bin/run", "-one", "+1", "*** Delete File: old",
		"*** Add File: new", "+a", "*** Update File: new", "-a", "+b"))
	approval := turn.AwaitApproval()
	assert.Equal(t, "Edit run.sh, bin/run, old and 1 more file", approval.Title)
	assert.Len(t, approval.Diffs, 4)
	turn.Respond(approval, state.Answer{OptionID: state.OptionAllow})
	_, items := turn.finish()

	assert.Equal(t, "+3 -3", items[0].Tool.Summary)
	assert.Equal(t, []string{"1\r\ntwo\r\n", "b\n"}, []string{bed.Read("bin/run"), bed.Read("new")})
	info, err := os.Stat(bed.Path("bin/run"))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o750), info.Mode())
	assert.NoFileExists(t, bed.Path("run.sh"))
	assert.NoFileExists(t, bed.Path("old"))

	turn.Send("/undo")
	turn.Await("the undo", func(now state.Snapshot) bool { return now.Draft.Text == "go" })
	assert.Equal(t, []string{"one\r\ntwo\r\n", "old\n"}, []string{bed.Read("run.sh"), bed.Read("old")})
	assert.NoDirExists(t, bed.Path("bin"))
	assert.NoFileExists(t, bed.Path("new"))
}

func TestAPatchChangesNothingIfAFileChangesUnderItsApproval(t *testing.T) {
	bed := testbed.New(t)
	bed.Write("a", "a\n")
	bed.Write("z", "z\n")
	turn := start(bed, state.ModeAsk, patch("*** Update File: a", "-a", "+b", "*** Delete File: z"))
	approval := turn.AwaitApproval()
	bed.Write("z", "z\nmine\n")
	turn.Respond(approval, state.Answer{OptionID: state.OptionAllow})
	told, _ := turn.finish()
	assert.Contains(t, told[0], "cannot change z: it has changed in the meantime")
	assert.Equal(t, []string{"a\n", "z\nmine\n"}, []string{bed.Read("a"), bed.Read("z")})
}

func TestAPatchPassesTheGuards(t *testing.T) {
	bed := testbed.New(t)
	bed.Configure("permissions.deny = ['edit(locked)', 'read(hidden)']")
	files := map[string]string{"a": "a\n", "b": "b\n", "locked": "l\n", "hidden": "h\n", ".env": dotenv, "code.go": "a()\nb()\nc()\n"}
	for name, content := range files {
		bed.Write(name, content)
	}
	require.NoError(t, os.Symlink("b", bed.Path("link")))
	cases := [][2]string{
		{"*** Delete File: locked", "denied"},
		{"*** Update File: b\n*** Move to: locked", "denied"},
		{"*** Update File: hidden\n*** Move to: shown", "denied"},
		{"*** Update File: .env\n*** Move to: shown", "may hold secrets"},
		{"*** Update File: .env\n-STRIPE_KEY=" + keyMask + "\n+KEY=" + keyMask, "is a mask"},
		{"*** Delete File: link", "it is a link"},
		{"*** Delete File: missing", "does not exist"},
		{"*** Add File: b\n+new", "have not seen"},
		{"*** Delete File: b\n*** Add File: b\n+new", "have not seen"},
		{"*** Update File: b\n*** Move to: code.go", "code.go exists"},
		{"*** Update File: code.go\n-b()\n-c()\n+// ... rest of the file unchanged ...", "verbatim, in a call of write"},
		{"*** Add File: b/c\n+c", "not a directory"},
	}
	var calls []scripted.Call
	for _, c := range cases {
		calls = append(calls, patch("*** Update File: a", "-a", "+changed", c[0]))
	}
	for i, told := range inSteps(bed, state.ModeAuto, calls...) {
		assert.Contains(t, told, cases[i][1], cases[i][0])
	}
	for name, content := range files {
		assert.Equal(t, content, bed.Read(name))
	}
	assert.NoFileExists(t, bed.Path("shown"))
}

func TestAMovedFileDoesNotCountAsSeen(t *testing.T) {
	bed := testbed.New(t)
	bed.Write("a", "unread\n")
	told := inSteps(bed, state.ModeAuto,
		patch("*** Update File: a", "*** Move to: b"), call("write", args{"path": "b", "content": "new\n"}))
	assert.Contains(t, told[1], "have not seen")
	assert.Equal(t, "unread\n", bed.Read("b"))
}

func TestAPatchKeepsTheSecretsInItsContext(t *testing.T) {
	bed := testbed.New(t)
	bed.Write(".env", dotenv)
	inSteps(bed, state.ModeAuto, patch("*** Update File: .env", "-PORT=3000", "+PORT=80", " STRIPE_KEY="+keyMask))
	assert.Equal(t, strings.Replace(dotenv, "3000", "80", 1), bed.Read(".env"))
}

func TestAMissShowsOnlyWhatTheModelMayRead(t *testing.T) {
	bed := testbed.New(t)
	bed.Configure("permissions.ask = ['read(private)']")
	bed.Write(".env", dotenv)
	bed.Write("private", "the salary is 100\n")
	bed.Write("long", strings.Repeat("x", 240)+dummyKey+strings.Repeat("y", 400)+"\n")
	told := inSteps(bed, state.ModeEdit,
		call("edit", args{"path": "private", "old": "the salary is 1000", "new": ""}),
		call("edit", args{"path": "long", "old": "absent", "new": ""}))
	assert.NotContains(t, told[0], "salary")
	assert.Contains(t, told[1], "The nearest lines are:\n1\txxx")
	assert.NotContains(t, told[1], dummyKey[:6], "it is masked before it is cut")
}

func TestHooksForEditAndWriteHoldForAPatch(t *testing.T) {
	bed := testbed.New(t)
	bed.Configure(`[hooks]
guard = {event = "before_tool", tools = ["edit"], command = "if grep -q forbidden; then exit 2; fi"}
format = {event = "after_tool", tools = ["edit", "write"], command = 'echo "$AGENTLS_TOOL" >> "$AGENTLS_FILE"'}
count = {event = "before_tool", tools = ["apply_patch"], command = 'basename "$AGENTLS_FILE" >> log'}`)
	bed.Write("a", "a\n")
	bed.Write("gone", "x\n")
	input := "*** Begin Patch\n*** Update File: a\n-a\n+A\n*** Add File: b\n+B\n*** Delete File: gone\n*** End Patch\n"
	told := inSteps(bed, state.ModeAuto,
		patch("*** Add File: c", "+c", "*** Update File: a", "-a", "+forbidden"),
		call("shell", args{"command": "apply_patch <<'EOF'\n" + input + "EOF"}))
	assert.Contains(t, told[0], "denied: The hook guard")
	assert.Equal(t, []string{"A\nedit\n", "B\nwrite\n"}, []string{bed.Read("a"), bed.Read("b")})
	assert.Equal(t, "c\na\na\nb\ngone\n", bed.Read("log"))
	assert.NoFileExists(t, bed.Path("c"))
	assert.NoFileExists(t, bed.Path("gone"))
}
