package native

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"agentls/providers/native/library"
	"agentls/providers/native/tools"
	"agentls/session"
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/workspace"
)

// instructionsIn returns a folder's AGENTS.md, or else its CLAUDE.md, as the model
// gets it. For a project's folder, root is where the project starts.
func instructionsIn(turn *session.Turn, folder, root string) string {
	path := library.Find(folder, "AGENTS.md", "CLAUDE.md")
	if path == "" || root != "" && readDenied(turn, path) {
		return ""
	}
	text, err := library.ReadText(path, root)
	if err != nil {
		turn.NoticeOnce(path, fmt.Sprintf("The model was not given %s: %v.", turn.Files.Display(path), err))
	}
	if text == "" {
		return ""
	}
	return fmt.Sprintf("\n<instructions path=%q>\n%s\n</instructions>\n", path, text)
}

func readDenied(turn *session.Turn, path string) bool {
	return turn.Policy().Denies(policy.Action{Kind: policy.Read, Target: path})
}

// nested gives the model the instructions of folders below the session's, along with
// its first look at a file there. In the system prompt they would void the cache.
type nested struct {
	turn    *session.Turn
	visited sync.Map // For each folder, the turn's count of compactions at the time.
}

func withNestedInstructions(turn *session.Turn, all []tools.Tool) []tools.Tool {
	n := &nested{turn: turn}
	for i, tool := range all {
		if tool.Kind != state.ToolRead && tool.Kind != state.ToolEdit {
			continue
		}
		all[i].Run = func(ctx context.Context, call tools.Call) (tools.Result, error) {
			result, err := tool.Run(ctx, call)
			if err == nil {
				result.Note = strings.TrimLeft(result.Note+n.above(call.Path()), "\n")
			}
			return result, err
		}
	}
	return all
}

// above returns the instructions for a file that the model does not have, outermost first.
func (n *nested) above(path string) (news string) {
	compactions := n.turn.Compactions()
	for folder := filepath.Dir(path); folder != n.turn.Cwd; folder = filepath.Dir(folder) {
		if _, inside := workspace.Within(n.turn.Cwd, folder); !inside {
			break
		}
		if before, _ := n.visited.Swap(folder, compactions); before == compactions {
			break
		}
		text := strings.TrimSpace(instructionsIn(n.turn, folder, projectFolders(n.turn.Cwd)[0]))
		if text != "" && !slices.ContainsFunc(n.turn.History(), func(m session.Message) bool { return strings.Contains(m.Text, text) }) {
			news = fmt.Sprintf("\n\nThe project's instructions for files in %s:\n%s%s", n.turn.Files.Display(folder), text, news)
		}
	}
	return news
}
