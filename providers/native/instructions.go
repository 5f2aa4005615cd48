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

// These enclose a file of instructions, after whose start comes its path.
const instructionsStart, instructionsEnd = "\n<instructions path=", "\n</instructions>\n"

// instructionsIn returns a folder's instructions as the model gets them.
func instructionsIn(turn *session.Turn, folder, root string) string {
	file := library.Instructions(folder, root)
	if file.Path == "" || linksToSecret(turn, file.Path) || root != "" && readDenied(turn, file.Path) {
		return ""
	}
	if file.Err != nil {
		noticeNotGiven(turn, file.Path, file.Err.Error())
	}
	if file.Body == "" {
		return ""
	}
	return fmt.Sprintf("%s%q>\n%s%s", instructionsStart, file.Path, turn.Masks.Mask(file.Body), instructionsEnd)
}

func readDenied(turn *session.Turn, path string) bool {
	return turn.Rules().Denies(policy.Action{Kind: policy.Read, Target: path})
}

// linksToSecret keeps a secret out of the files that are loaded without an approval, and tells the person.
func linksToSecret(turn *session.Turn, path string) bool {
	if turn.Rules().Secrecy(path) == policy.Public {
		return false
	}
	noticeNotGiven(turn, path, "it links to a file that may hold secrets")
	return true
}

func noticeNotGiven(turn *session.Turn, path, why string) {
	turn.NoticeOnce(path, fmt.Sprintf("The model was not given %s: %s.", turn.Files.Display(path), why))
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
			if err != nil {
				return result, err
			}
			for _, path := range call.Paths() {
				result.Note = strings.TrimLeft(result.Note+n.above(path), "\n")
			}
			return result, nil
		}
	}
	return all
}

// above returns the instructions for a file that the model does not have yet, outermost first.
func (n *nested) above(path string) (note string) {
	turn := n.turn
	compactions := turn.Compactions()
	for dir := filepath.Dir(path); dir != turn.Cwd && workspace.Holds(turn.Cwd, dir); dir = filepath.Dir(dir) {
		if before, _ := n.visited.Swap(dir, compactions); before == compactions {
			break
		}
		text := strings.TrimSpace(instructionsIn(turn, dir, projectFolders(turn.Cwd)[0]))
		hasText := func(m history.Message) bool { return strings.Contains(m.Text, text) }
		if text != "" && !slices.ContainsFunc(turn.History(), hasText) {
			heading := fmt.Sprintf("\n\nThe project's instructions for files in %s:\n", turn.Files.Display(dir))
			note = heading + text + note
		}
	}
	return note
}
