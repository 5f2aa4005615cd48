// Package pager scrolls and searches rows on the whole screen.
package pager

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"agentls/clients/tui/editor"
	"agentls/clients/tui/keymap"
	"agentls/clients/tui/screen"
	"agentls/clients/tui/styled"
)

// Pager shows finished rows and, below them, open ones. The zero value follows the end.
type Pager struct {
	// Title names what is shown.
	Title string
	// hasOlder tells that there are rows before the first, which Prepend will bring.
	hasOlder bool
	// Query is the search being typed, or nil.
	Query *editor.Editor

	finished, open []string
	// top is the first row in view, and counts only when pinned.
	// It is negative after a move into older rows that have not arrived yet.
	top    int
	pinned bool
	height int

	sought string
	match  int
	// seeking is set while a search waits for older rows, and rewinding while a jump to the start does.
	seeking, rewinding bool
	missed             bool
}

// Append adds finished rows and replaces the open ones.
func (p *Pager) Append(finished, open []string) {
	p.finished = append(p.finished, finished...)
	p.open = open
}

// Prepend adds older rows, and goes on with what waited for them.
func (p *Pager) Prepend(rows []string, hasOlder bool) {
	p.finished = append(rows, p.finished...)
	p.hasOlder = hasOlder
	p.top += len(rows)
	p.match += len(rows)
	if p.rewinding {
		p.top = 0
	}
	if p.seeking {
		p.find(len(rows)-1, -1)
	}
}

// Clear drops the rows, so that they can be drawn again in another look.
func (p *Pager) Clear() { p.finished, p.open = nil, nil }

// WantsOlder reports whether the view or a search has come to the first rows.
func (p *Pager) WantsOlder() bool { return p.hasOlder && (p.seeking || p.first() < p.height) }

// Search finds the nearest row, from the view's end upward, that holds the query.
func (p *Pager) Search() {
	p.sought = strings.ToLower(p.Query.Text())
	p.Query = nil
	p.find(min(p.first()+p.height, p.length())-1, -1)
}

// Type handles a key while a search is being typed, and reports whether one is.
func (p *Pager) Type(text string, action keymap.Action) bool {
	switch {
	case p.Query == nil:
		return false
	case action == keymap.Send:
		p.Search()
	case action == keymap.Stop, action == keymap.Interrupt:
		p.Query = nil
	default:
		p.Query.Press(text, action)
	}
	return true
}

// Press handles a key as less does, and reports whether the pager stays open.
func (p *Pager) Press(key string) bool {
	p.seeking, p.rewinding, p.missed = false, false, false
	switch key {
	case "q", "esc", "ctrl+c":
		return false
	case "up", "k", "ctrl+p":
		p.scrollTo(p.first() - 1)
	case "down", "j", "ctrl+n", "enter":
		p.scrollTo(p.first() + 1)
	case "pgup", "b", "ctrl+b":
		p.scrollTo(p.first() - p.height)
	case "pgdown", "space", "f", "ctrl+f":
		p.scrollTo(p.first() + p.height)
	case "u", "ctrl+u":
		p.scrollTo(p.first() - p.height/2)
	case "d", "ctrl+d":
		p.scrollTo(p.first() + p.height/2)
	case "home", "g":
		p.top = 0
		p.pinned, p.rewinding = true, true
	case "end", "G":
		p.pinned = false
	case "/", "?":
		p.Query = new(editor.Editor)
	case "n":
		p.find(p.match-1, -1)
	case "N":
		p.find(p.match+1, 1)
	}
	return true
}

// Frame returns the whole screen.
func (p *Pager) Frame(theme *styled.Theme, width, height int) screen.Frame {
	p.height = max(height-1, 1)
	rows := make([]string, p.height, p.height+1)
	first := p.first()
	for i := range min(p.height, p.length()-first) {
		rows[i] = p.mark(first+i, theme)
	}
	if p.Query != nil {
		query, _, col := p.Query.View(max(width-2, 1), 1, theme.Accent)
		return screen.Frame{Rows: append(rows, theme.Accent.Paint("/")+query[0]), Row: p.height, Col: col + 1}
	}
	hints := theme.Hints("q", "close", "↑↓", "scroll", "/", "search", "n N", "older, newer")
	if p.missed {
		hints = theme.Warn.Paint("No further match for " + p.sought)
	}
	place := fmt.Sprintf("%d/%d", min(first+p.height, p.length()), p.length())
	if p.hasOlder {
		place += "+"
	}
	title := theme.Accent.With(styled.Bold).Paint(p.Title) + " " + theme.Muted.Paint(place)
	return screen.Frame{Rows: append(rows, theme.Heading(title+"  "+hints, width)), Row: p.height}
}

func (p *Pager) length() int { return len(p.finished) + len(p.open) }

func (p *Pager) row(i int) string {
	if i < len(p.finished) {
		return p.finished[i]
	}
	return p.open[i-len(p.finished)]
}

func (p *Pager) first() int {
	last := max(p.length()-p.height, 0)
	if p.pinned {
		return min(max(p.top, 0), last)
	}
	return last
}

func (p *Pager) scrollTo(top int) {
	p.top = top
	p.pinned = top < p.length()-p.height
}

func (p *Pager) find(from, step int) {
	p.seeking = false
	if p.sought == "" {
		return
	}
	for i := min(from, p.length()-max(-step, 0)); i >= 0 && i < p.length(); i += step {
		if strings.Contains(strings.ToLower(ansi.Strip(p.row(i))), p.sought) {
			p.match = i
			p.scrollTo(i - p.height/2)
			return
		}
	}
	p.seeking = step < 0 && p.hasOlder
	p.missed = !p.seeking
}

// mark returns a row with its matches highlighted.
func (p *Pager) mark(i int, theme *styled.Theme) string {
	row := p.row(i)
	if p.sought == "" {
		return row
	}
	style := styled.Reverse
	if i == p.match {
		style = style.With(theme.Warn)
	}
	pieces := strings.Split(strings.ToLower(ansi.Strip(row)), p.sought)
	col, width := 0, styled.Width(p.sought)
	for _, piece := range pieces[:len(pieces)-1] {
		col += styled.Width(piece)
		found := style.Paint(ansi.Strip(ansi.Cut(row, col, col+width)))
		row = ansi.Truncate(row, col, "") + found + ansi.TruncateLeft(row, col+width, "")
		col += width
	}
	return row
}
