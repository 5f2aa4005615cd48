package commands

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentls/internal/base/cut"
	"agentls/internal/base/problem"
	"agentls/session"
	"agentls/session/client"
	"agentls/session/comments"
	"agentls/session/config"
	"agentls/session/reviewer"
	"agentls/session/scope"
	"agentls/session/state"
)

func showChanges(c call) (outcome, error) {
	book := c.session.Comments(c.client)
	of := book.Source.Default()
	if c.argument != "" {
		of = scope.Parse(c.argument)
	}
	changes, err := book.Source.Changes(c.ctx, of)
	// Where the session has changed nothing itself, the person wants to see what the comments are on.
	forComments := err == nil && len(changes.Files) == 0 && c.argument == "" && len(book.List()) > 0
	if forComments {
		if other, err := book.Source.Changes(c.ctx, reviewer.LastScope(c.session)); err == nil {
			changes = other
		}
	}
	if len(changes.Files) == 0 && !forComments {
		return say(changes.Remark), err
	}
	return outcome{Notice: changes.Notice(), View: &state.View{Kind: state.ViewChanges, Scope: &changes.Scope}}, nil
}

func scopeChoices(c call) []state.Choice { return matching(scopes(c), c.argument) }

func scopes(c call) (all []state.Choice) {
	source := c.session.Comments(c.client).Source
	words := []string{string(state.ScopeSession), string(state.ScopeTurn), string(state.ScopeUncommitted)}
	if source.Worktree != nil {
		words = slices.Insert(words, 0, string(state.ScopeWorktree))
	}
	for _, word := range append(words, source.Branches(c.ctx)...) {
		all = append(all, choice(word, scope.Describe(scope.Parse(word))))
	}
	return all
}

// SendComments sends a session's comments as one prompt, to an agent or else to the session's own.
func (cs Commands) SendComments(s *session.Session, by *client.Client, agent string) (state.Sent, error) {
	return cs.Send(s, by, session.Prompt{Text: "/comments send " + agent, Force: true})
}

func manageComments(c call, in *session.Incoming) (state.Sent, error) {
	book := c.session.Comments(c.client)
	action, rest := firstWord(c.argument)
	if strings.EqualFold(action, "send") {
		return sendComments(c, in, rest)
	}
	all := book.List()
	var result outcome
	var err error
	switch strings.ToLower(action) {
	case "":
		result = listComments(all)
	case "keep":
		result, err = changeComments(all, rest, "Kept", book.Keep)
	case "drop":
		result, err = changeComments(all, rest, "Dropped", book.Drop)
	default:
		err = problem.InvalidParams.Errorf("unknown action %q; use send, keep or drop", cut.Headline(action))
	}
	if err != nil {
		return state.Sent{}, err
	}
	return in.Conclude(result)
}

func firstWord(text string) (word, rest string) {
	if words := strings.Fields(text); len(words) > 0 {
		word = words[0]
	}
	return word, strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(text), word))
}

func listComments(all []state.Comment) outcome {
	if len(all) == 0 {
		return say("There are no comments. Make some in /changes, or ask for a /review.")
	}
	const hint = "/comments keep and /comments drop take numbers. /comments send sends all but the proposed ones."
	return outcome{Notice: comments.Table(all, func(state.Comment) bool { return true }, hint)}
}

// changeComments keeps or drops the comments that words name: some numbers, "all", or by default the proposed ones.
func changeComments(all []state.Comment, words, done string, change func(ids ...string) error) (outcome, error) {
	var ids []string
	everything := strings.EqualFold(words, "all")
	for _, c := range all {
		if everything || words == "" && c.Proposed {
			ids = append(ids, c.ID)
		}
	}
	for word := range strings.FieldsSeq(strings.ReplaceAll(words, ",", " ")) {
		if n, err := strconv.Atoi(word); err == nil && n >= 1 && n <= len(all) {
			ids = append(ids, all[n-1].ID)
		} else if !everything {
			return outcome{}, problem.InvalidParams.Errorf("there is no comment %.20q; /comments lists them", word)
		}
	}
	if len(all) == 0 {
		return listComments(all), nil
	}
	if len(ids) == 0 {
		return say("No findings are proposed. Name other comments by their numbers in /comments, or say all."), nil
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	return say(fmt.Sprintf("%s %s", done, english.Plural(len(ids), "comment", ""))), change(ids...)
}

func sendComments(c call, in *session.Incoming, agent string) (sent state.Sent, err error) {
	chosen := c.change(config.Chosen{Agent: strings.ToLower(agent)})
	err = c.session.Comments(c.client).Send(func(prompt string) error {
		// They stay comments if nobody could take them.
		err := c.session.NextTurn(c.client, chosen).Err
		if err == nil && chosen.Agent != "" {
			err = c.session.Configure(c.client, chosen)
		}
		if err == nil {
			sent, err = in.EnqueueInstead(prompt)
		}
		return err
	})
	return sent, err
}

// change returns a choice, or none if it only names the session's own agent, which would then lose its model.
func (c call) change(chosen config.Chosen) config.Chosen {
	if chosen == (config.Chosen{Agent: c.nextTurn().Settings.Agent}) {
		return config.Chosen{}
	}
	return chosen
}

func commentChoices(c call) []state.Choice {
	if action, rest := firstWord(c.argument); action == "send" && rest != "" {
		c.argument = rest
		return prefixed("send ", agentChoices(c))
	}
	return matching([]state.Choice{
		choice("send", "send them as one prompt, to this agent or to the one that you name"),
		choice("keep", "keep the proposed ones, or those with some numbers"),
		choice("drop", "drop the proposed ones, those with some numbers, or all"),
	}, c.argument)
}

// prefixed returns choices for a later word of an argument.
func prefixed(earlier string, choices []state.Choice) []state.Choice {
	choices = slices.Clone(choices)
	for i := range choices {
		choices[i].Text = earlier + choices[i].Text
	}
	return choices
}
