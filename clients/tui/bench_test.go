package tui

import (
	"io"
	"slices"
	"strings"
	"testing"

	"agentls/clients/tui/keymap"
	"agentls/clients/tui/screen"
	"agentls/clients/tui/styled"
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
			a := &app{canvas: screen.NewCanvas(io.Discard, 160), theme: styled.Dark(true), width: 160, height: 45, holding: true}
			a.keys, _ = keymap.New(nil)
			a.session = state.Session{ID: "s", Agent: "native", Model: "openai/model", Mode: state.ModeAsk, Usage: state.Usage{ContextTokens: 9000}}
			prepare(a)
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				a.update(func() { a.feed([]byte{"z\x7f"[i%2]}) })
			}
		})
	}
}
