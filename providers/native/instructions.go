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
	"agentls/session/history"
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/workspace"
)

// instructionsIn returns a folder's instructions as the model gets them.
func instructionsIn(turn *session.Turn, folder, root string) string {
	file := library.Instructions(folder, root)
	if file.Path == "" || linksToSecret(turn, file.Path) || root != "" && readDenied(turn, file.Path) {
		return ""
	}
	if file.Err != nil {
		turn.NoticeOnce(file.Path, fmt.Sprintf("The model was not given %s: %v.", turn.Files.Display(file.Path), file.Err))
	}
	if file.Body == "" {
		return ""
	}
	return fmt.Sprintf("\n<instructions path=%q>\n%s\n</instructions>\n", file.Path, turn.Masks.Mask(file.Body))
}

func readDenied(turn *session.Turn, path string) bool {
	return turn.Rules().Denies(policy.Action{Kind: policy.Read, Target: path})
}

// linksToSecret is for files that are loaded with no question.
func linksToSecret(turn *session.Turn, path string) bool {
	if turn.Rules().Secrecy(path) == policy.Public {
		return false
	}
	turn.NoticeOnce(path, fmt.Sprintf("The model was not given %s: it links to a file that may hold secrets.", turn.Files.Display(path)))
	return true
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
		if text != "" && !slices.ContainsFunc(n.turn.History(), func(m history.Message) bool { return strings.Contains(m.Text, text) }) {
			news = fmt.Sprintf("\n\nThe project's instructions for files in %s:\n%s%s", n.turn.Files.Display(folder), text, news)
		}
	}
	return news
}
