package tools_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/testbed"
	"agentls/session/secret"
	"agentls/session/state"
)

// dummyToken is in two pieces, so that no scanner takes it for a real one.
const dummyToken = "ghp_" + "x9Kq2LmZ8vB4nR7tYw3Hc6Jd1Fs5Gp0TaUe2"

func runGit(t *testing.T, bed *testbed.Bed, dir string, words ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=a", "-c", "user.email=a@example.com"}, words...)...)
	command.Dir, command.Env = dir, bed.Env
	output, err := command.CombinedOutput()
	require.NoError(t, err, string(output))
}

func TestSecretsOutsideSecretFilesAreMasked(t *testing.T) {
	bed := testbed.New(t)
	main := bed.Path("../main")
	bed.Write(filepath.Join(main, ".env"), dotenv)
	runGit(t, bed, main, "init")
	runGit(t, bed, main, "commit", "--allow-empty", "-m", "first")
	runGit(t, bed, main, "worktree", "add", "--detach", bed.Dir)
	runGit(t, bed, main, "remote", "add", "origin", "https://ada:dummy7remote@git.example/a.git")
	bed.Write(filepath.Join(bed.Env.Home(), ".bashrc"), "export SHOP_KEY=dummy7shop\n")
	bed.Write(bed.Path("../other/.env"), "OTHER_KEY=dummy7other\n")
	bed.Write(bed.Path("../other/notes"), "OTHER: "+dummyToken+"\n")
	bed.Write("log", dummyKey)
	told := inSteps(bed, state.ModeAuto,
		call("shell", args{"command": "git remote -v"}), call("read", args{"path": "~/.bashrc"}),
		call("read", args{"path": "log"}), call("shell", args{"command": "grep -rn OTHER ../other"}))
	assert.Contains(t, told[0], "https://ada:[secret: password in git URL]@git.example")
	assert.Contains(t, told[1], "SHOP_KEY=[secret: SHOP_KEY]")
	assert.Contains(t, told[2], keyMask)
	assert.Contains(t, told[3], "OTHER_KEY=[secret: OTHER_KEY]")
	assert.Contains(t, told[3], "OTHER: [secret: GitHub token ")
}

func TestAnEditBesideATokenKeepsIt(t *testing.T) {
	bed, mask := testbed.New(t), secret.Masker{}.Mask(dummyToken)
	bed.Write("a.py", "login('"+dummyToken+"', 1)\nport = 1\n")
	told := inSteps(bed, state.ModeAuto,
		call("read", args{"path": "a.py"}),
		call("edit", args{"path": "a.py", "old": mask + "', 1)\nport = 1", "new": mask + "', 1)\nport = 2"}),
		call("edit", args{"path": "a.py", "old": "', 1)", "new": "', 2)"}),
		call("write", args{"path": "b.py", "content": mask}), call("shell", args{"command": "echo '" + mask + "' > b.py"}))
	assert.NotContains(t, told[0], dummyToken)
	assert.Equal(t, "login('"+dummyToken+"', 2)\nport = 2\n", bed.Read("a.py"))
	assert.Contains(t, told[3], "is a mask")
	assert.Contains(t, told[4], "is a mask")
	assert.NoFileExists(t, bed.Path("b.py"))
}

func TestAnEditDoesNotCutIntoASecret(t *testing.T) {
	bed, text := testbed.New(t), "x9 = login('"+dummyToken+"')\n"
	bed.Write("a.py", text)
	told := inSteps(bed, state.ModeAuto,
		call("edit", args{"path": "a.py", "old": "x9", "new": "the.user", "all": true}),
		call("edit", args{"path": "a.py", "old": "'ghp_", "new": "'ghp_' + '"}),
		call("read", args{"path": "a.py"}))
	assert.Contains(t, told[0], "cut into a secret")
	assert.Contains(t, told[1], "cut into a secret")
	assert.NotContains(t, told[2], dummyToken[8:])
	assert.Equal(t, text, bed.Read("a.py"))
}
