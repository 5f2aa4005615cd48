package nvim_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/scripted"
)

// The hosted agent is the binary's own ACP agent, with a database of its own. It starts far sooner than others do.
func TestAHostedAgentWorksInThePane(t *testing.T) {
	bed, model := stage(t, edit("a.txt", "old", "new"), shell("touch made"), scripted.Say("hosted and done"))
	bed.Write("a.txt", "old\n")
	bed.Configure(fmt.Sprintf(`[agents.mine]
command = ["agentls", "acp", "--standalone", "--model", "openai/%s"]
env = [%q, %q]`, scripted.Model, "XDG_DATA_HOME="+t.TempDir(), "OPENAI_BASE_URL="+model.URL))
	n := start(t, bed, "a.txt")
	n.open()
	n.keys("/agent<CR>")
	n.choose("mine")
	n.see("mine · ")
	n.keys("go<CR>")
	n.see("+new")
	n.allow("<Esc>gy")
	n.see("? Run touch made")
	n.keys("gn")
	n.finish("hosted and done")
	assert.Regexp(t, `✓ Edit a.txt(?s).*[⊘✗] Run touch made`, n.text("T.transcript()"))
	n.await("T.text(vim.fn.bufnr('a.txt'))", "new")
	assert.NoFileExists(t, bed.Path("made"))
}
