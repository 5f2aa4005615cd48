package tools_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"agentls/internal/dev/testbed"
	"agentls/providers/native/tools"
	"agentls/session/history"
	"agentls/session/state"
)

func TestRulesJudgeACommandInItsFolder(t *testing.T) {
	bed := testbed.New(t)
	bed.Configure("permissions.deny = ['read(private/**)', 'edit(private/**)']\n")
	bed.Write("private/a", "hidden\n")
	bed.Write("open/a", "shown\n")
	told, _ := start(bed, state.ModeAuto,
		call("Bash", args{"command": "cat a", "cwd": "private"}),
		call("shell", args{"command": "true; echo x > b", "workdir": "private"}),
		call("shell", args{"command": "cat a", "workdir": "open"})).finish()
	assert.Contains(t, told[0], "denied")
	assert.Contains(t, told[1], "denied")
	assert.Equal(t, "shown\n", told[2])
	assert.NoFileExists(t, bed.Path("private/b"))
}

func TestLookingInAFolderNeedsNoApproval(t *testing.T) {
	bed := testbed.New(t)
	bed.Write("sub/a", "shown\n")
	told, items := start(bed, state.ModeAsk, call("exec_command", args{"cmd": "cat a", "workdir": bed.Path("sub")})).finish()
	assert.Equal(t, "shown\n", told[0])
	assert.Equal(t, "cd ./sub && cat a", items[0].Tool.Title)
}

func TestHooksSeeTheMendedCall(t *testing.T) {
	bed := testbed.New(t)
	bed.Configure("[hooks.guard]\nevent = 'before_tool'\ntools = ['write']\ncommand = 'basename \"$AGENTLS_FILE\"; exit 2'\n")
	told, _ := start(bed, state.ModeAuto, call("write_file", args{"file_path": "a", "content": "x"})).finish()
	assert.Contains(t, told[0], "The hook guard says: a")
	assert.NoFileExists(t, bed.Path("a"))
}

func TestABarePatchIsTheInput(t *testing.T) {
	const input = "*** Begin Patch\n*** Add File: a\n+x\n*** End Patch"
	all := []tools.Tool{{Name: tools.ApplyPatch, Schema: []byte(`{"properties":{"input":{"type":"string"}}}`)}}
	mended, flaw := tools.Mend(all, history.Call{Name: tools.ApplyPatch, Arguments: input})
	assert.Empty(t, flaw)
	assert.Equal(t, input, gjson.Get(mended.Arguments, "input").Str)

	_, flaw = tools.Mend(all, history.Call{Name: tools.ApplyPatch, Arguments: input[:len(input)-5]})
	assert.Contains(t, flaw, "Not run", "it is cut off")
}
