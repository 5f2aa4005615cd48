package commands

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/sahilm/fuzzy"

	"agentls/internal/base/cut"
	"agentls/session"
	"agentls/session/client"
	"agentls/session/notice"
	"agentls/session/state"
)

const maxChoices = 50

// Complete returns the ways to go on from a draft's text up to the caret.
func (cs Commands) Complete(ctx context.Context, s *session.Session, by *client.Client, text string) state.Completions {
	c := call{ctx: ctx, session: s, manager: cs.manager, client: by}
	wordStart := strings.LastIndexAny(text, " \t\n") + 1
	if query, mentions := strings.CutPrefix(text[wordStart:], "@"); mentions {
		return state.Completions{Start: wordStart, Choices: mentionChoices(c, query)}
	}
	if wordStart == 0 && strings.HasPrefix(text, "/") {
		return state.Completions{Choices: matching(allCommands(c), text)}
	}
	typed, _ := parse(text)
	cmd, _ := find(typed.Name)
	complete := cmd.complete
	if cmd.pick != nil {
		complete = cmd.pick
	}
	if complete == nil {
		return state.Completions{Start: len(text)}
	}
	c.argument = typed.Argument
	afterName := text[strings.IndexFunc(text, unicode.IsSpace):]
	start := len(text) - len(strings.TrimLeftFunc(afterName, unicode.IsSpace))
	c.typed = text[start:]
	return state.Completions{Start: start, Choices: complete(c)}
}

func mentionChoices(c call, query string) (found []state.Choice) {
	const terminal = "terminal"
	if strings.HasPrefix(terminal, query) && c.session.Terminal(c.client).HasTerminal() {
		found = append(found, state.Choice{Text: "@" + terminal, Label: terminal, Detail: "what your terminal shows"})
	}
	info := c.session.Info()
	folder := info.Cwd
	if c.session.Worktree(c.client).Missing() != nil {
		folder = info.Folder()
	}
	files := c.manager.Hub().Open(folder, c.client.Editor)
	for _, path := range files.Complete(c.client.Env, strings.TrimPrefix(query, `"`), maxChoices) {
		mention := "@" + path
		if strings.ContainsFunc(path, unicode.IsSpace) {
			mention = `@"` + path + `"`
		}
		found = append(found, state.Choice{Text: mention, Label: path})
	}
	return found
}

// allCommands returns ours, and then the agent's.
func allCommands(c call) (all []state.Choice) {
	for _, cmd := range table() {
		_, argument, _ := strings.Cut(cmd.usage, " ")
		all = append(all, state.CommandChoice(cmd.name(), argument, cmd.help))
	}
	return append(all, agentCommands(c)...)
}

func showHelp(c call) (outcome, error) {
	var rows [][]string
	for _, choice := range allCommands(c) {
		rows = append(rows, []string{choice.Label, cut.Headline(choice.Detail)})
	}
	rows = append(rows,
		[]string{"@file", "Attach a file"},
		[]string{"!command", "Run a command of your own"},
		[]string{"?task", "Delegate it, in a new terminal"},
		[]string{"&task", "Work on it in the background"},
	)
	return outcome{Notice: notice.Table(rows...)}, nil
}

// choice returns one that shows its own text.
func choice(text, detail string) state.Choice {
	return state.Choice{Text: text, Label: text, Detail: detail}
}

// matching keeps the choices whose text fits a query, best first.
func matching(all []state.Choice, query string) (kept []state.Choice) {
	if query == "" || query == "/" {
		return all
	}
	texts := make([]string, len(all))
	for i, choice := range all {
		texts[i] = choice.Text
	}
	for _, match := range fuzzy.Find(query, texts) {
		kept = append(kept, all[match.Index])
	}
	return kept
}

// marked sets Current on the choice with this text.
func marked(all []state.Choice, current string) []state.Choice {
	all = slices.Clone(all)
	for i := range all {
		all[i].Current = all[i].Text == current
	}
	return all
}
