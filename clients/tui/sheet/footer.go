package sheet

import (
	"path/filepath"
	"slices"
	"strings"

	"agentls/clients/tui/screen"
	"agentls/clients/tui/styled"
)

// Footer is a sheet's last rows. They show a question, or else a passing message above the keys.
type Footer struct {
	message string
	failed  bool

	question string
	yes      func()
	// asked tells that the question has been drawn. A key that came with the one that raised it is no answer.
	asked bool
}

// Say shows a message until the next key.
func (f *Footer) Say(message string) { f.message, f.failed = message, false }

// Fail shows an error, if there is one, until the next key.
func (f *Footer) Fail(err error) {
	if err != nil {
		f.message, f.failed = err.Error(), true
	}
}

// Ask has the next key answer a question.
func (f *Footer) Ask(question string, yes func()) { f.question, f.yes, f.asked = question, yes, false }

// Press must see every key first. It reports whether the key has answered a question.
func (f *Footer) Press(key Key) bool {
	yes, asked := f.yes, f.asked
	*f = Footer{}
	if yes != nil && asked && key.Name == "y" {
		yes()
	}
	return yes != nil
}

// Rows draws the footer. Hints are pairs of a key and what it does.
func (f *Footer) Rows(scene Scene, hints ...string) []string {
	theme, width := scene.Theme, scene.Width-2
	var rows []string
	switch {
	case f.yes != nil:
		f.asked = true
		rows, hints = theme.Warn.With(styled.Bold).Wrap(width, f.question), []string{"y", "yes", "n", "no"}
	case f.failed:
		rows = theme.Bad.Wrap(width, f.message)
	case f.message != "":
		rows = theme.Warn.Wrap(width, f.message)
	}
	rows = rows[:min(len(rows), max(scene.Height/3, 1))]
	rule := theme.Rule(scene.Width)
	if scene.Offline != "" {
		rule = theme.Heading(theme.Bad.Paint(scene.Offline), scene.Width)
	}
	keys := wrapHints(theme, width, hints)
	keys = keys[:min(len(keys), max(scene.Height/5, 1))]
	return append([]string{rule}, styled.Hang("  ", "  ", append(rows, keys...))...)
}

func wrapHints(theme *styled.Theme, width int, pairs []string) (rows []string) {
	for len(pairs) > 0 {
		n := 2
		for n < len(pairs) && styled.Width(theme.Hints(pairs[:n+2]...)) <= width {
			n += 2
		}
		rows, pairs = append(rows, theme.Hints(pairs[:n]...)), pairs[n:]
	}
	return rows
}

// Title draws a sheet's first row: its name, and then the painted parts that are not empty.
func Title(scene Scene, name string, parts ...string) string {
	title, between := scene.Theme.Accent.With(styled.Bold).Paint(name), "  "
	for _, part := range parts {
		if part != "" {
			title, between = title+between+part, scene.Theme.Muted.Paint(" · ")
		}
	}
	return scene.Theme.Heading(title, scene.Width)
}

// Fill puts top and bottom at the two ends of the window, with the caret in its last row. Top gives way.
func Fill(height int, top, bottom []string) screen.Frame {
	rows := make([]string, max(height-len(bottom), 0))
	copy(rows, top)
	rows = slices.Concat(rows, bottom)
	return screen.Frame{Rows: rows, Row: len(rows) - 1}
}

// Short returns a folder with ~ for the person's home.
func (s Scene) Short(folder string) string {
	if rest, ok := strings.CutPrefix(folder, s.Home+string(filepath.Separator)); ok && s.Home != "" {
		return filepath.Join("~", rest)
	}
	return folder
}
