package acp

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/providers/lsp"
	"agentls/session"
	"agentls/session/boundary"
	"agentls/session/config"
	"agentls/session/state"
	"agentls/session/workspace"
	"agentls/terminal"
)

// withLanguages is hostOnly with the daemon's language servers.
type withLanguages struct {
	hostOnly
	pool *lsp.Pool
}

func (p withLanguages) LanguageServers(cfg config.Config, files *workspace.Workspace, gate boundary.ServerGate) workspace.Servers {
	return p.pool.Source(cfg, files, gate)
}

func TestARealAgentLooksUpAndRenames(t *testing.T) {
	eachReal(t, []string{"claude"}, func(t *testing.T, r *rig, agent realAgent) {
		testbed.NeedSandbox(t)
		var w *window
		var next scripted.Args
		model := agent.serve(r, func(request scripted.Request) scripted.Reply {
			if last := request.Last(); last.Role == "tool" {
				return scripted.Say("Result: " + last.Text)
			}
			if next == nil {
				return scripted.Say("Hello.")
			}
			return useOurs(request, "agentls"+w.ID()[:6], "lookup", next)
		})
		r.extend = func(host hostOnly, runner *terminal.Runner) session.Providers {
			pool := lsp.NewPool(runner)
			t.Cleanup(pool.Close)
			return withLanguages{host, pool}
		}
		r.restart()
		w = r.open()
		w.turn("hello")
		offered := func() string {
			for _, request := range slices.Backward(model.Requests()) {
				if len(request.Tools) > 0 {
					return fmt.Sprint(request.Tools)
				}
			}
			return ""
		}
		assert.Contains(t, offered(), "__diagnostics")
		assert.NotContains(t, offered(), "__lookup", "no server could answer")

		agent.install(r, realModules(t), model.Origin,
			"[hooks.log]", "event = 'after_tool'", "tools = ['edit']", `command = 'basename "$AGENTLS_FILE" >> log'`)
		r.env = r.env.With("PATH", testbed.LanguageServers(t)+":"+r.env.Get("PATH"))
		r.write(r.path("a.py"), "def add(): ...\n")
		r.write(r.path("b.py"), "from a import add\n")
		w = r.open()

		next = scripted.Args{"operation": "references", "name": "add"}
		assert.Contains(t, w.turn("find it"), "Result: a.py:1: def add(): ...\nb.py:1: from a import add")

		next = scripted.Args{"operation": "rename", "name": "add", "new_name": "plus"}
		w.send("rename it")
		assert.Equal(t, "Rename add to plus in 2 files", w.answer(state.OptionAllow).Title)
		assert.Len(t, toolsOf(w.finish()), 1)
		assert.Equal(t, "from a import plus\n", r.read("b.py"))
		assert.Equal(t, "a.py\nb.py\n", r.read("log"))

		w.send("/undo")
		w.answer(state.OptionAllow)
		w.finish()
		assert.Equal(t, "def add(): ...\nfrom a import add\n", r.read("a.py")+r.read("b.py"))
	})
}
