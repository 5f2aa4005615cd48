package nvim_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
)

// A project has one function, declared in a closed file and called in an open and a closed one.
type project struct {
	program, symbol, renamed string
	declared, open, closed   string
	// typed is a line that calls it too, and added a file that does.
	typed, added string
	// parameter is replaced by more, which breaks each call.
	parameter, more string
	files           map[string]string
}

var projects = []project{{
	program: "gopls", symbol: "Area", renamed: "Size", declared: "lib/lib.go", open: "main.go", closed: "use/use.go",
	typed: `var _, _ = "😀é", lib.Area(3)`, added: "package use\n\nimport \"m/lib\"\n\nvar _ = lib.Area(4)\n",
	parameter: "side int", more: "side, more int",
	files: map[string]string{
		"go.mod":     "module m\n\ngo 1.21\n",
		"lib/lib.go": "package lib\n\nfunc Area(side int) int { return side }\n",
		"main.go":    "package main\n\nimport \"m/lib\"\n\nfunc main() { lib.Area(1) }\n",
		"use/use.go": "package use\n\nimport \"m/lib\"\n\nvar _ = lib.Area(2)\n",
	},
}, {
	program: "pyright-langserver", symbol: "volume", renamed: "bulk", declared: "lib.py", open: "main.py", closed: "use.py",
	typed: `print("😀é", volume(3))`, added: "from lib import volume\n\nvolume(4)\n",
	parameter: "side: int", more: "side: int, more: int",
	files: map[string]string{
		"lib.py":  "def volume(side: int) -> int:\n    return side\n",
		"main.py": "from lib import volume\n\nvolume(1)\n",
		"use.py":  "\uFEFFfrom lib import volume\r\n\r\nvolume(2)\r\n",
	},
}, {
	program: "typescript-language-server", symbol: "girth", renamed: "width", declared: "lib.ts", open: "main.ts", closed: "use.ts",
	typed: `["😀é", girth(3)];`, added: "import { girth } from \"./lib\";\n\ngirth(4);\n",
	parameter: "side: number", more: "side: number, more: number",
	files: map[string]string{
		"tsconfig.json": `{"compilerOptions": {"lib": ["es5"]}}`,
		"lib.ts":        "export function girth(side: number) {\n  return side;\n}\n",
		"main.ts":       "import { girth } from \"./lib\";\n\ngirth(1);\n",
		"use.ts":        "import { girth } from \"./lib\";\n\ngirth(2);\n",
	},
}}

// ownSymbols asks the buffer's language servers for a name, as the person would.
const ownSymbols = `vim.inspect(vim.lsp.buf_request_sync(0, 'workspace/symbol', { query = %q }, 20000))`

func TestTheAgentAsksNeovimsOwnLanguageServers(t *testing.T) {
	t.Parallel()
	testbed.Need(t, "nvim")
	if !testbed.Offline(t) {
		return
	}
	bed := testbed.New(t)
	bed.UseLanguageServers() // The daemon could start its own.
	bed.Setenv("AGENTLS_MODE", "auto")
	replies := make(chan scripted.Reply, 2)
	model := bed.Model(func(scripted.Request) scripted.Reply { return <-replies })
	for _, p := range projects {
		for name, text := range p.files {
			bed.Write(name, text)
		}
	}
	n := start(t, bed, "-S", testdata("servers.lua"))
	n.lua("require('agentls').setup({ autostart = true })")
	session := bed.Editor().NewSession(api.NewParams{}) // The prompts come from another client.

	// An undo leaves its prompt as a draft.
	send := func(text string) {
		params := api.SendParams{SessionID: session.ID, Text: text, Force: true}
		session.AwaitIdle(testbed.Call(session.Editor, api.ChatSend, params).ItemID)
	}
	call := func(name string, args scripted.Args) string {
		replies <- scripted.Use(name, args)
		replies <- scripted.Say("done")
		send("go")
		return told(model, len(model.Requests())-1)
	}

	for _, p := range projects {
		n.command("edit " + p.open)
		n.keys("Go" + p.typed + "<Esc>")
		n.await("#vim.lsp.get_clients({ bufnr = 0 })", 2)
		n.lua("require('agentls.connection').client:request_sync('session/list', vim.empty_dict(), 60000) and nil")
		unsaved := n.text("T.text()")
		line := strings.Count(unsaved, "\n") + 1
		named := scripted.Args{"operation": "definition", "name": p.symbol, "path": p.open, "line": line}
		assert.Contains(t, call("lookup", named), p.declared+":", "from unsaved text, after a wide character")

		added := strings.Replace(p.closed, "use.", "added.", 1)
		bed.Write(added, p.added)
		references := scripted.Args{"operation": "references", "name": p.symbol, "path": p.declared}
		found := call("lookup", references)
		for _, place := range []string{fmt.Sprintf("%s:%d: %s", p.open, line, p.typed), p.closed + ":", added + ":"} {
			assert.Contains(t, found, place)
		}
		require.NoError(t, os.Remove(bed.Path(added)))
		assert.NotContains(t, call("lookup", references), added)

		call("lookup", scripted.Args{"operation": "rename", "name": p.symbol, "path": p.declared, "new_name": p.renamed})
		assert.Equal(t, strings.ReplaceAll(unsaved, p.symbol, p.renamed), n.text("T.text()"))
		assert.Equal(t, strings.ReplaceAll(p.files[p.closed], p.symbol, p.renamed), bed.Read(p.closed))
		assert.Equal(t, p.files[p.open], bed.Read(p.open))
		if p.program == "gopls" { // One wait is enough. A server reads a file again when that is closed.
			n.await("next(require('agentls.servers.documents').tap(vim.lsp.get_clients({ name = 'gopls' })[1]).hidden) == nil", true)
		}
		send("/undo")
		n.poll("the person's own server to see the undo", func() bool {
			return strings.Contains(n.text(fmt.Sprintf(ownSymbols, p.symbol)), p.declared)
		})
		assert.Equal(t, unsaved, n.text("T.text()"))
		assert.Equal(t, p.files[p.closed]+p.files[p.declared], bed.Read(p.closed)+bed.Read(p.declared))

		assert.Contains(t, call("diagnostics", scripted.Args{"path": p.closed}), "Checked 1 file, and found nothing wrong")
		edited := call("edit", scripted.Args{"path": p.declared, "old": p.parameter, "new": p.more})
		if !strings.Contains(edited, "partial") { // On a loaded machine.
			assert.Regexp(t, p.closed+`:\d: error`, edited)
			assert.Contains(t, edited, fmt.Sprintf("%s:%d: error", p.open, line))
		}
		assert.Regexp(t, p.closed+`:\d: error`, call("diagnostics", scripted.Args{"path": p.closed}))

		running := 0
		for _, command := range bed.Processes() {
			if strings.HasSuffix(strings.TrimSuffix(command, " --stdio"), p.program) {
				running++
			}
		}
		assert.Equal(t, 1, running, "%s among %v", p.program, bed.Processes())
	}
	loaded := "vim.tbl_map(function(b) return vim.fs.basename(b.name) end, vim.fn.getbufinfo({ bufloaded = 1 }))"
	assert.Equal(t, []any{"main.go", "main.py", "main.ts"}, n.lua(loaded))
	assert.Equal(t, "3", n.text("#vim.fn.getbufinfo({ buflisted = 1 })"))
}

func TestALookupMeetsAwkwardServers(t *testing.T) {
	t.Parallel()
	plugin := filepath.Join(testbed.Repo(), "clients", "nvim")
	cmd := exec.Command(testbed.Need(t, "nvim"), "--clean", "--headless", "-n", "-l", testdata("lookup.lua"), plugin)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"HOME=" + t.TempDir()}
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
}
