//go:build linux

package tui_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/dev/scripted"
)

func TestNewErrorsShowAndEscapeEndsTheWaitForThem(t *testing.T) {
	bed, _ := newBed(t)
	bed.UseLanguageServers()
	bed.Configure("[language_servers.silent]\ncommand = ['sleep', '600']\nfiles = ['*.zig']\n")
	bed.Write("go.mod", "module m\n\ngo 1.22\n")
	bed.Write("a.go", "package m\n\nfunc area() {}\n")
	bed.Write("b.go", "package m\n\nvar _ = area\n")
	bed.Write("c.zig", "")
	bed.Model(func(r scripted.Request) scripted.Reply {
		switch prompt, step := promptOf(r); {
		case prompt == "ask\n":
			return scripted.Use("diagnostics", scripted.Args{"path": "c.zig"})
		case step == 0:
			return scripted.Use("diagnostics", scripted.Args{"path": "a.go"})
		case step == 1:
			return scripted.Use("edit", scripted.Args{"path": "a.go", "old": "area", "new": "size"})
		case strings.Contains(string(r.Body), "undefined: area"):
			return scripted.Say("Done.")
		default: // The check is late on a busy machine.
			return scripted.Use("shell", scripted.Args{"command": fmt.Sprint("sleep 0.2 # ", step)})
		}
	})
	w := chat(t, bed, "--mode", "auto", "rename")
	w.awaitIdle("Done.")
	assert.Contains(t, w.text(), "b.go:3: undefined: area (compiler)")
	w.press("ask", enter)
	w.await("Check c.zig")
	w.press(esc)
	w.awaitIdle("Check c.zig  cancelled")
}
