package markdown

import (
	"strings"

	"agentls/clients/tui/highlight"
	"agentls/clients/tui/styled"
)

// fence is an open block of code. Its lines are finished one by one, without the parser.
type fence struct {
	marker   string
	indent   int
	language string
	code     highlight.Highlighter
}

// openFence returns the block that a line opens, or nil.
func openFence(line string) *fence {
	rest := strings.TrimLeft(line, " ")
	rest = rest[listMarker(rest):]
	if !strings.HasPrefix(rest, "```") && !strings.HasPrefix(rest, "~~~") {
		return nil
	}
	info := strings.TrimLeft(rest, rest[:1])
	if strings.Contains(info, "`") {
		return nil
	}
	language, _, _ := strings.Cut(strings.TrimSpace(info), " ")
	return &fence{marker: rest[:len(rest)-len(info)], indent: len(line) - len(rest), language: language}
}

func (f *fence) closedBy(line string) bool {
	mark := strings.TrimSpace(line)
	isFence := strings.HasPrefix(mark, f.marker) && strings.Trim(mark, f.marker[:1]) == ""
	return isFence && strings.Index(line, mark) < f.indent+4
}

func (f *fence) dedent(line string) string {
	return line[min(f.indent, len(line)-len(strings.TrimLeft(line, " "))):]
}

func (f *fence) draw(line string, p painter) []string {
	margin := strings.Repeat(" ", min(f.indent, p.width/4))
	return styled.Hang(margin, margin, codeRows(f.code.Line(f.dedent(line)), p.width-len(margin)))
}

// codeRows sets code off by spaces alone, so that it can be selected and copied from the screen.
func codeRows(line []styled.Span, width int) []string {
	return styled.Hang("  ", "  ", styled.Chop(width-2, line...))
}

// CodeBlocks returns the contents of a text's fenced blocks, exactly as written.
func CodeBlocks(text string) []string {
	var blocks []string
	var open *fence
	var code strings.Builder
	for line := range strings.Lines(text) {
		switch {
		case open == nil:
			open = openFence(line)
		case open.closedBy(line):
			blocks = append(blocks, code.String())
			open = nil
			code.Reset()
		default:
			code.WriteString(open.dedent(line))
		}
	}
	if open != nil {
		blocks = append(blocks, code.String())
	}
	return blocks
}
