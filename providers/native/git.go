package native

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentls/internal/base/cut"
	"agentls/internal/base/repo"
	"agentls/session"
	"agentls/session/history"
	"agentls/session/policy"
)

const (
	// gitPatience is how long a prompt waits for the list of changes, on a slow disk.
	gitPatience = time.Second
	// maxListed bounds that list, in bytes.
	maxListed = 250

	gitTag = "<git>"
)

// Brief implements session.Briefer. It tells the state of git, if that has changed since the model was last told.
// In the system prompt each change would void the provider's cache.
func (a *Agent) Brief(ctx context.Context, turn *session.Turn) string {
	past := turn.History()
	last := lastIndex(past, func(m *history.Message) bool {
		return m.Role == history.RoleUser && strings.Contains(m.Text, gitTag)
	})
	state := "This is no longer a repository."
	if top := repo.Top(turn.Cwd); repo.IsTop(top) {
		state = describeHead(top) + " " + describeChanges(ctx, turn)
	} else if last < 0 {
		return "" // The system prompt says so.
	}
	note := gitTag + state + "</git>"
	if last >= 0 && strings.Contains(past[last].Text, note) {
		return ""
	}
	return note
}

func describeHead(top string) string {
	text := "In a repository."
	if branch, commit := repo.Head(top); branch != "" {
		text = "On branch " + quoteOdd(cut.Head(branch, 200)) + "."
	} else if commit != "" {
		text = "On no branch, at " + quoteOdd(cut.Head(commit, 10)) + "."
	}
	if command := repo.UnderWay(top); command != "" {
		text += " A git " + command + " is under way."
	}
	return text
}

func describeChanges(ctx context.Context, turn *session.Turn) string {
	const unknown = "There may be uncommitted changes."
	if !policy.HarmlessRepository(turn.Cwd) {
		return unknown
	}
	ctx, cancel := context.WithTimeout(ctx, gitPatience)
	defer cancel()
	changes, err := repo.Changes(ctx, turn.Env, turn.Cwd)
	switch {
	case err != nil:
		return unknown
	case len(changes) == 0:
		return "Nothing is uncommitted here."
	}
	slices.SortStableFunc(changes, func(a, b repo.Change) int { return urgency(b) - urgency(a) })
	var list string
	left := len(changes)
	rules := turn.Rules()
	for _, change := range changes[:min(left, maxListed)] {
		line := change.Code + " " + quoteOdd(turn.Files.Display(change.Path)) + "\n"
		if len(list)+len(line) > maxListed {
			break
		}
		// Like glob, it names a project's .env but no credential and nothing that a rule hides.
		if rules.Secrecy(change.Path) != policy.Credential && !hiddenByRule(rules, change.Path) {
			list += line
			left--
		}
	}
	if left > 0 {
		list += fmt.Sprintf("and %d more\n", left)
	}
	return "Uncommitted:\n" + list
}

func hiddenByRule(rules policy.Rules, path string) bool {
	return rules.Denies(policy.Action{Kind: policy.Read, Target: path, Masked: true})
}

// urgency puts conflicts first, since the list may be cut.
func urgency(change repo.Change) int {
	if strings.Contains(change.Code, "U") || change.Code == "AA" || change.Code == "DD" {
		return 1
	}
	return 0
}

// quoteOdd keeps a name from passing for a line of the note, or for its end.
func quoteOdd(name string) string {
	if quoted := strings.ReplaceAll(strconv.Quote(name), "<", `\x3c`); len(quoted) != len(name)+2 {
		return quoted
	}
	return name
}
