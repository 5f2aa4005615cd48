package styled

import (
	"fmt"
	"strings"
)

// Theme names the styles that the client draws with.
type Theme struct {
	Accent, Muted, Border, Good, Bad, Warn Style
	// The styles of code.
	Keyword, Literal, Number, Function Style
	// Backgrounds, which are plain where the terminal's own is unknown. They bring
	// their text colour, so that a diff is legible even in the wrong theme.
	Added, Removed, Band Style
	// The backgrounds of the part of a line that changed.
	AddedPart, RemovedPart Style
}

// Monochrome returns the theme for NO_COLOR.
func Monochrome() *Theme { return &Theme{Accent: Bold, Muted: "2", Border: "2", Bad: Bold, Warn: Bold} }

// Basic returns a theme from the terminal's own palette, which suits any background.
func Basic() *Theme {
	return &Theme{
		Accent: "36", Muted: "2", Border: "2", Good: "32", Bad: "31", Warn: "33",
		Keyword: "35", Literal: "32", Number: "33", Function: "34",
	}
}

// Dark returns the theme for a dark background, in 24-bit colour or in 256 colours.
func Dark(trueColor bool) *Theme {
	fg, bg := shades(38, trueColor), shades(48, trueColor)
	text := fg(0xdfe3ea, 254)
	return &Theme{
		Accent: fg(0x6cc7e0, 80), Muted: fg(0x8b93a1, 245), Border: fg(0x454c59, 239),
		Good: fg(0x7fcf8e, 114), Bad: fg(0xf08088, 210), Warn: fg(0xe8c070, 179),
		Keyword: fg(0xc9a0f0, 183), Literal: fg(0xa5d394, 150), Number: fg(0xf0aa78, 216), Function: fg(0x86b7f5, 111),
		Added: text.With(bg(0x1b3526, 22)), Removed: text.With(bg(0x40222a, 52)), Band: text.With(bg(0x2b303b, 236)),
		AddedPart: bg(0x2b6340, 28), RemovedPart: bg(0x7a3340, 88),
	}
}

// Light is Dark for a light background.
func Light(trueColor bool) *Theme {
	fg, bg := shades(38, trueColor), shades(48, trueColor)
	text := fg(0x24292f, 235)
	return &Theme{
		Accent: fg(0x08708f, 24), Muted: fg(0x666e7a, 242), Border: fg(0xc3c9d2, 251),
		Good: fg(0x1d7a3a, 28), Bad: fg(0xc22b3a, 160), Warn: fg(0x94620a, 130),
		Keyword: fg(0x8039b8, 91), Literal: fg(0x2c6e2f, 22), Number: fg(0xa84d0c, 130), Function: fg(0x1c5bbd, 26),
		Added: text.With(bg(0xdcf5e2, 194)), Removed: text.With(bg(0xfde3e4, 224)), Band: text.With(bg(0xebeef3, 255)),
		AddedPart: bg(0xa5e6b6, 157), RemovedPart: bg(0xf9b4b9, 217),
	}
}

func shades(layer int, trueColor bool) func(rgb, index int) Style {
	return func(rgb, index int) Style {
		if trueColor {
			return Style(fmt.Sprintf("%d;2;%d;%d;%d", layer, rgb>>16, rgb>>8&0xff, rgb&0xff))
		}
		return Style(fmt.Sprintf("%d;5;%d", layer, index))
	}
}

// Rule returns a horizontal line.
func (t *Theme) Rule(width int) string { return t.Border.enclose(strings.Repeat("─", max(width, 0))) }

// Heading returns a horizontal line that carries a painted title.
func (t *Theme) Heading(title string, width int) string {
	title = Fit(title, width-5)
	return t.Rule(2) + " " + title + " " + t.Rule(width-Width(title)-4)
}

// Counts tells how many lines were added and removed.
func (t *Theme) Counts(added, removed int) string {
	return t.Good.enclose(fmt.Sprint("+", added)) + " " + t.Bad.enclose(fmt.Sprint("-", removed))
}

// Hints lists keys with what they do, from pairs of the two. A pair without a key is left out.
func (t *Theme) Hints(pairs ...string) string {
	var hints []string
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i] != "" {
			hints = append(hints, Plain.Paint(pairs[i])+" "+t.Muted.Paint(pairs[i+1]))
		}
	}
	return strings.Join(hints, t.Muted.enclose(" · "))
}
