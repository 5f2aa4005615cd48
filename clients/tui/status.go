package tui

import (
	"cmp"
	"fmt"
	"strings"

	"agentls/clients/conn"
	"agentls/clients/tui/changes"
	"agentls/clients/tui/styled"
	"agentls/session/state"
)

// roomyStatus is a width at which the whole status line fits, with a model's name of the usual length.
const roomyStatus = 100

func (a *app) statusLine() string {
	theme, s := a.theme, a.session
	var waiting string
	if n := a.waitingElsewhere(); n > 0 {
		waiting = theme.Warn.With(styled.Bold).Paint(fmt.Sprint(n, " waiting"))
	}
	if a.hint != "" {
		return styled.Spread("  "+theme.Warn.Paint(a.hint), waiting, a.width)
	}
	if s.ID == "" {
		return "  " + theme.Muted.Paint("Starting…")
	}
	mode := theme.Muted
	switch s.Mode {
	case state.ModeAuto:
		mode = theme.Bad
	case state.ModeEdit:
		mode = theme.Warn
	case state.ModePlan:
		mode = theme.Accent
	case state.ModeAsk:
	}
	who := s.Agent
	if s.Model != "" {
		who += " · " + s.Model
	}
	if s.Effort != "" {
		if a.width < roomyStatus { // Only the native agent has an effort, so its name can make room.
			who = cmp.Or(s.Model, s.Agent)
		}
		who += " · " + s.Effort + " effort"
	}
	left, usage := "  "+mode.Paint(string(s.Mode)+" mode"), a.usage()
	if s.NoSandbox != "" {
		left += theme.Muted.Paint(" · ") + theme.Warn.Paint("no sandbox")
	}
	if waiting != "" {
		left += theme.Muted.Paint(" · ") + waiting
	}
	if comments := changes.Count(a.comments); comments != "" {
		left += theme.Muted.Paint(" · ") + theme.Accent.Paint(comments)
	}
	if s.Origin != "" {
		left += theme.Muted.Paint(" · worktree")
	}
	if styled.Width(left+" · "+usage) > a.width-2 {
		usage = "" // The mode matters more.
	}
	return styled.Spread(left+theme.Muted.Paint(" · "+who), usage, a.width-2)
}

func (a *app) usage() string {
	usage, style := a.session.Usage, a.theme.Muted
	var parts []string
	switch {
	case usage.ContextTokens == 0:
	case usage.ContextWindow == 0:
		parts = append(parts, fmt.Sprintf("%.1fk context", float64(usage.ContextTokens)/1000))
	default:
		percent := 100 * usage.ContextTokens / usage.ContextWindow
		if percent >= 80 {
			style = a.theme.Warn
		}
		parts = append(parts, fmt.Sprintf("%d%% context", percent))
	}
	if usage.Cost > 0 {
		parts = append(parts, fmt.Sprintf("$%.2f", usage.Cost))
	}
	return style.Paint(strings.Join(parts, " · "))
}

// portsLine lists the forwarded ports that fit, as links, and counts the rest.
func (a *app) portsLine() string {
	ports, muted := a.session.Ports, a.theme.Muted
	line := "  "
	for i, port := range ports {
		link, rest := styled.Link(conn.PortURL(port), a.theme.Accent.Paint(conn.PortLabel(port))), ""
		if i > 0 {
			link = muted.Paint(" · ") + link
		}
		if i < len(ports)-1 {
			rest = fmt.Sprint(" +", len(ports)-i-1)
		}
		if i > 0 && styled.Width(line+link+rest) > a.width {
			return line + muted.Paint(fmt.Sprint(" +", len(ports)-i))
		}
		line += link
	}
	return line
}
