package report

import (
	"fmt"
	"html"
	"strings"
)

const (
	panelsAcross          = 3
	panelWidth, rowHeight = 290, 21
	nameWidth, barWidth   = 70, 140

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

// Chart returns the main figures as an SVG image.
func (r Run) Chart() string {
	programs := r.contestants()
	panelHeight := (len(programs) + 2) * rowHeight
	width, height := panelsAcross*panelWidth, len(panels())/panelsAcross*panelHeight+rowHeight
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" `+
		`font-family="system-ui, sans-serif" font-size="13" fill="%s">`+"\n<title>agentls beside other agents' terminals</title>\n", width, height, neutral)
	for i, p := range panels() {
		fmt.Fprintf(&svg, `<g transform="translate(%d %d)">`+"\n%s</g>\n", i%panelsAcross*panelWidth, i/panelsAcross*panelHeight, p.draw(programs))
	}
	fmt.Fprintf(&svg, `<text y="%d" font-size="12">Shorter is better. Each program's whole process tree, in one run against one scripted model. %s.</text>`+"\n</svg>\n",
		height-8, html.EscapeString(r.Machine))
	return svg.String()
}

func (p panel) draw(programs []Program) string {
	var longest float64
	for _, program := range programs {
		value, _ := p.of(program)
		longest = max(longest, value)
	}
	var svg strings.Builder
	fmt.Fprintf(&svg, `<text y="16" font-size="14" font-weight="600">%s</text>`+"\n", p.label)
	for i, program := range programs {
		label, length, style := p.text(program), 0.0, ""
		if value, ok := p.of(program); ok && longest > 0 {
			label, length = label+p.unit, max(1, barWidth*value/longest)
		}
		if program.Name == Ours {
			style = ` fill="` + accent + `" font-weight="700"`
		}
		fmt.Fprintf(&svg, `<g transform="translate(0 %d)"%s><text y="11">%s</text><rect x="%d" width="%.1f" height="13" rx="2"/><text x="%.1f" y="11">%s</text></g>`+"\n",
			(i+1)*rowHeight+8, style, html.EscapeString(program.Name), nameWidth, length, nameWidth+length+6, html.EscapeString(label))
	}
	return svg.String()
}
