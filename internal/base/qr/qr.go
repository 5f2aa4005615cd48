// Package qr draws QR codes as text.
package qr

import (
	"strings"

	"rsc.io/qr"
)

// margin is the quiet zone, in modules. With the standard's four, a link's code would not fit in 24 rows.
const margin = 2

// Lines returns the code of a text with its margin, two rows of modules to a line. A block is a dark module, so draw
// them black on white. A text that is too long for any code has no lines.
func Lines(text string) (lines []string) {
	code, err := qr.Encode(text, qr.L) // A screen has no stains, and the least correction gives the smallest code.
	if err != nil {
		return nil
	}
	for y := -margin; y < code.Size+margin; y += 2 {
		var line strings.Builder
		for x := -margin; x < code.Size+margin; x++ {
			line.WriteRune(cell(code.Black(x, y), code.Black(x, y+1)))
		}
		lines = append(lines, line.String())
	}
	return lines
}

func cell(upper, lower bool) rune {
	switch {
	case upper && lower:
		return '█'
	case upper:
		return '▀'
	case lower:
		return '▄'
	default:
		return ' '
	}
}

// OnWhite colours a line for a terminal, with a black and a white that no theme changes.
// NO_COLOR does not apply: a camera needs dark on light, and the terminal's own colours may be either way round.
func OnWhite(line string) string { return "\x1b[38;5;16;48;5;231m" + line + "\x1b[m" }
