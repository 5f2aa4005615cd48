package tui

import (
	"fmt"
	"strings"
	"testing"

	"agentls/clients/tui/tasks"
	"agentls/session/state"
)

// BenchmarkKeyInAView measures a move in the view of 50 tasks, and in that of 100 changed files.
func BenchmarkKeyInAView(b *testing.B) {
	var rows []state.Task
	for i := range 50 {
		rows = append(rows, running(fmt.Sprint("task ", i)))
	}
	var files []state.FileChange
	for i := range 100 {
		patch := "@@ -0,0 +1,500 @@\n" + strings.Repeat("+a line of text\n", 500)
		files = append(files, state.FileChange{Diff: state.Diff{Path: fmt.Sprint(i), Patch: patch}})
	}
	for name, open := range map[string]func(*stage){
		"tasks":   func(s *stage) { s.board(tasks.New, rows...) },
		"changes": func(s *stage) { s.changes(files) },
	} {
		b.Run(name, func(b *testing.B) {
			s := &stage{host: host{detached(160, 45)}}
			open(s)
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				s.press("Gg"[i%2:][:1])
			}
		})
	}
}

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
