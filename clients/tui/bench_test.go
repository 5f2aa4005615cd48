package tui

import (
	"strings"
	"testing"

	"agentls/session/state"
)

// BenchmarkKey measures the work between reading a key and writing its echo.
func BenchmarkKey(b *testing.B) {
	for name, prepare := range map[string]func(*app){
		"idle":       func(*app) {},
		"long draft": func(a *app) { a.editor.SetText(strings.Repeat(strings.Repeat("word ", 20)+"\n", 5000)) },
		"approval": func(a *app) {
			patch := strings.Repeat("@@ -1 +1 @@\n+"+strings.Repeat("x", 140)+"\n", 1000)
			edit := state.Approval{
				Title: "Edit", Revisable: true, Diffs: []state.Diff{{Patch: patch}},
				Options: []state.Option{{ID: state.OptionAllow, Label: "Allow"}},
			}
			a.dock.show(&question{Approval: edit, subject: a.look().Subject(edit)}, true)
		},
	} {
		b.Run(name, func(b *testing.B) {
			a := detached(160, 45)
			prepare(a)
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				a.update(func() { a.feed([]byte{"z\x7f"[i%2]}) })
			}
		})
	}
}
