package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentls/session/language"
)

// diagnosticsWait is how long language servers get to notice an edit.
const diagnosticsWait = 1500 * time.Millisecond

// Diagnostic is one finding of a language server.
type Diagnostic = language.Diagnostic

// Describe returns a diagnostic as a compiler would print it.
func (w *Workspace) Describe(d Diagnostic) string {
	severity := [...]string{"error", "warning", "information", "hint"}[min(max(d.Severity, 1), 4)-1]
	text := fmt.Sprintf("%s:%d: %s: %s", w.Display(d.Path), d.Line, severity, strings.TrimSpace(d.Message))
	if d.Source != "" {
		text += " (" + d.Source + ")"
	}
	return text
}

// Diagnostics asks an editor what its language servers report on a file or on
// all under a folder. The gravest come first.
func (w *Workspace) Diagnostics(ctx context.Context, abs string) ([]Diagnostic, error) {
	for _, editor := range w.editors(abs) {
		all, err := w.hub.diagnose(ctx, editor, Document{}, 0)
		if errors.Is(err, errors.ErrUnsupported) {
			continue
		}
		var found []Diagnostic
		for _, d := range all {
			d.Path = RealPath(d.Path)
			if Holds(abs, d.Path) {
				found = append(found, d)
			}
		}
		slices.SortStableFunc(found, func(a, b Diagnostic) int {
			return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
		})
		return found, err
	}
	return nil, errors.New("no editor that reports diagnostics has a file of this workspace open; " +
		"run the compiler or linter instead")
}

// CanDiagnose reports whether an editor that reports diagnostics has sent the prompt or has a file open here.
func (w *Workspace) CanDiagnose() bool {
	editors := append(w.editors(w.root), w.prompter)
	w.hub.mu.Lock()
	defer w.hub.mu.Unlock()
	// Only editors with our extensions follow.
	return slices.ContainsFunc(editors, func(editor Editor) bool { return w.hub.followers[editor] != nil })
}

func (h *Hub) diagnose(ctx context.Context, editor Editor, doc Document, wait time.Duration) ([]Diagnostic, error) {
	request := func(ctx context.Context) ([]Diagnostic, error) { return editor.Diagnostics(ctx, doc, wait) }
	return ask(ctx, h, editor, answerWait, request, func() {})
}

// editors returns those with a file of the workspace open, the likeliest to know abs first.
func (w *Workspace) editors(abs string) []Editor {
	paths := append(w.hub.openPaths(abs), w.hub.openPaths(w.root)...)
	w.hub.mu.Lock()
	defer w.hub.mu.Unlock()
	var editors []Editor
	for _, path := range paths {
		for _, b := range w.hub.buffers[path] {
			switch {
			case slices.Contains(editors, b.editor):
			case b.editor == w.prompter:
				editors = slices.Insert(editors, 0, b.editor)
			default:
				editors = append(editors, b.editor)
			}
		}
	}
	return editors
}

// NoteErrors remembers an open file's errors, and returns a function that gives those
// that have come since. Edits move lines, so errors are told apart by their words.
func (w *Workspace) NoteErrors(ctx context.Context, path string) func() []Diagnostic {
	none := func() []Diagnostic { return nil }
	buffers := w.Buffers(path)
	if len(buffers) == 0 {
		return none
	}
	b := buffers[0]
	before, err := w.hub.diagnose(ctx, b.editor, b.Document, 0)
	if err != nil {
		return none
	}
	known := map[string]int{}
	for _, d := range before {
		known[d.Message]++
	}
	return func() (fresh []Diagnostic) {
		after, _ := w.hub.diagnose(ctx, b.editor, b.Document, diagnosticsWait) // The edit stands without them.
		for _, d := range after {
			known[d.Message]--
			if known[d.Message] < 0 && d.Severity <= 1 {
				d.Path = path
				fresh = append(fresh, d)
			}
		}
		return fresh
	}
}
