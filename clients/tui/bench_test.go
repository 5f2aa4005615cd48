package tui

import (
	"slices"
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
			a.subject = slices.Repeat([]string{strings.Repeat("x", 150)}, 1000)
			a.dock.show(&question{Approval: state.Approval{Title: "Edit", Options: []state.Option{{ID: state.OptionAllow, Label: "Allow"}}}}, true)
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
