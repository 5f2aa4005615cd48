package session

import (
	"cmp"
	"fmt"
	"strings"

	"agentls/internal/safetext"
	"agentls/internal/wholefile"
	"agentls/session/state"
)

// Export returns the whole transcript as markdown. Replies keep their formatting;
// all else is fenced or escaped, so that it stays text.
func (s *Session) Export() (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	items, err := s.allItems()
	if err != nil {
		return "", err
	}
	blocks := []string{"# " + escapeMarkdown(cmp.Or(s.view.Session.Title, "Untitled"))}
	for _, item := range items {
		blocks = append(blocks, exportItem(item)...)
	}
	return safetext.Text(strings.Join(blocks, "\n\n")) + "\n", nil
}

func exportItem(item state.Item) []string {
	switch item.Kind {
	case state.ItemUser:
		return []string{"## You", safetext.Fenced("text", item.Text)}
	case state.ItemAssistant:
		return []string{"## Agent", safetext.Inert(strings.TrimSpace(item.Text))}
	case state.ItemReasoning:
		return []string{"### Reasoning", safetext.Fenced("text", item.Text)}
	case state.ItemTool:
		blocks := []string{fmt.Sprintf("### %s (%s)", escapeMarkdown(item.Tool.Name), item.Status), safetext.Fenced("text", item.Tool.Title)}
		for _, diff := range item.Tool.Diffs {
			blocks = append(blocks, safetext.Fenced("diff", "--- "+diff.Path+"\n+++ "+diff.Path+"\n"+diff.Patch))
		}
		if item.Text != "" {
			blocks = append(blocks, safetext.Fenced("text", item.Text))
		}
		return blocks
	case state.ItemPlan:
		steps := make([]string, len(item.Plan))
		for i, step := range item.Plan {
			steps[i] = fmt.Sprintf("- %s (%s)", escapeMarkdown(step.Text), step.Status)
		}
		return []string{"### Plan", strings.Join(steps, "\n")}
	default:
		return []string{"### Notice", safetext.Fenced("text", item.Text)}
	}
}

func escapeMarkdown(line string) string {
	var escaped strings.Builder
	for _, r := range strings.Join(strings.Fields(line), " ") {
		if strings.ContainsRune("\\`*_[]<>&#", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

func exportSession(call commandCall) (outcome, error) {
	markdown, err := call.Export()
	if err != nil {
		return outcome{}, err
	}
	path := call.manager.hub.Open(call.origin, nil).Resolve(cmp.Or(call.argument, "agentls-"+call.id+".md"))
	if err := wholefile.Create(path, []byte(markdown), 0o600); err != nil {
		return outcome{}, fmt.Errorf("cannot export: %w; name another file", err)
	}
	return outcome{notice: "Exported to " + path}, nil
}
