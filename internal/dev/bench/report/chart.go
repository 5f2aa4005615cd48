package report

import (
	"fmt"
	"html"
	"strings"
)

const (
	panelsAcross          = 3
	panelWidth, rowHeight = 290, 21
	nameWidth, barWidth   = 76, 130
	// maxScale ends a scale at this multiple of the best peer, so that the slowest does not flatten the rest.
	maxScale = 6

	// The chart has no background. Both colours have a contrast of about 4 on white and on near-black.
	neutral, accent = "#767f8b", "#1f8f62"
)

type panel struct {
	measure
	unit string
}

func panels() []panel {
	return []panel{
		{measure{"Key to screen, idle (p95)", Idle, P95}, " ms"},
		{measure{"Key to screen, streaming (p95)", Stream, P95}, " ms"},
		{measure{"Start until typing shows", Start, P50}, " ms"},
		{measure{"CPU, streaming and typing", Stream, CPU}, "%"},
		{measure{"Memory, streaming", Stream, Memory}, " MiB"},
		{measure{"Overhead of a tool step", Steps80, P50}, " ms"},
	}
}

const chartFormat = `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" ` +
	`role="img" font-family="system-ui, sans-serif" font-size="13" fill="%s">
<title>agentls beside other agents' terminals</title>
%s<text y="%d" font-size="12">Shorter is better; a broken bar is off the scale. ` +
	`Whole process trees, in one run. %s.</text>
</svg>
`

// Chart returns the main figures as an SVG image.
func (r Run) Chart() string {
	panelHeight := (len(r.contestants()) + 2) * rowHeight
	width, height := panelsAcross*panelWidth, len(panels())/panelsAcross*panelHeight+rowHeight
	var drawn strings.Builder
	for i, p := range panels() {
		x, y := i%panelsAcross*panelWidth, i/panelsAcross*panelHeight
		fmt.Fprintf(&drawn, `<g transform="translate(%d %d)">`+"\n%s</g>\n", x, y, p.draw(r))
	}
	return fmt.Sprintf(chartFormat, width, height, neutral, drawn.String(), height-8, html.EscapeString(r.Machine))
}

func (p panel) draw(r Run) string {
	var svg strings.Builder
	fmt.Fprintf(&svg, `<text y="16" font-size="14" font-weight="600">%s</text>`+"\n", p.label)
	scale := p.scale(r)
	for i, program := range r.contestants() {
		label := p.text(program)
		length := 0.0
		value, ok := p.of(program)
		if ok && scale > 0 {
			label += p.unit
			length = min(max(1, barWidth*value/scale), barWidth)
		}
		dashes := "none"
		if value > scale {
			dashes = fmt.Sprintf("%d 3 4 3 4 3 4", barWidth-21)
		}
		colour, style := neutral, ""
		if program.Name == Ours {
			colour, style = accent, ` fill="`+accent+`" font-weight="700"`
		}
		fmt.Fprintf(&svg, `<g transform="translate(0 %d)"%s><text y="11">%s</text>`,
			(i+1)*rowHeight+8, style, html.EscapeString(program.Name))
		fmt.Fprintf(&svg, `<path d="M%d 6.5h%.1f" stroke="%s" stroke-width="13" stroke-dasharray="%s"/>`,
			nameWidth, length, colour, dashes)
		fmt.Fprintf(&svg, `<text x="%.1f" y="11">%s</text></g>`+"\n", nameWidth+length+6, html.EscapeString(label))
	}
	return svg.String()
}

// scale returns the value of a bar of full width.
func (p panel) scale(r Run) (longest float64) {
	for _, program := range r.contestants() {
		value, _ := p.of(program)
		longest = max(longest, value)
	}
	if best, ok := bestPeer(r, p.measure); ok {
		return min(longest, maxScale*best)
	}
	return longest
}
