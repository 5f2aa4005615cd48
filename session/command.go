package session

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/sahilm/fuzzy"

	"agentls/session/state"
)

const maxChoices = 50

// command is a slash command. Its functions run without the session's lock.
type command struct {
	name, argument, help string
	run                  func(call commandCall) (outcome, error)
	// send takes the place of run for a command that is a prompt.
	send func(s *Session, p *prompt) (state.Sent, error)
	// choices completes the argument.
	choices func(ctx context.Context, call commandCall) []state.Choice
	// picks tells that without an argument the person picks among the choices.
	picks bool
	// takesTurn tells that the command has no run function, and is queued like a prompt.
	takesTurn bool
}

type commandCall struct {
	*Session
	client   *Client
	argument string
}

// outcome is what a command leaves behind.
type outcome struct {
	notice   string
	switchTo string
	unsent   state.Unsent // Goes into the draft.
}

// parseCommand recognises "/name argument". A path such as /usr/bin is no command.
func parseCommand(text string) (name, argument string, ok bool) {
	rest, ok := strings.CutPrefix(text, "/")
	end := strings.IndexFunc(rest+" ", unicode.IsSpace)
	name, argument = strings.ToLower(rest[:end]), strings.TrimSpace(rest[end:])
	return name, argument, ok && name != "" && !strings.ContainsAny(name, "/.*")
}

func findCommand(name string) (command, bool) {
	all := commands()
	i := slices.IndexFunc(all, func(c command) bool { return c.name == name })
	if i < 0 {
		return command{}, false
	}
	return all[i], true
}

// runCommand takes the lock. A command that fails leaves the draft, to be corrected.
func (s *Session) runCommand(p *prompt, name, argument string) (sent state.Sent, err error) {
	c, found := findCommand(name)
	var result outcome
	switch {
	case !found:
		return sent, state.ReasonUnknownCommand.Errorf("there is no command /%s; see /help, or start with a space to send it as text", name)
	case c.argument == "" && argument != "":
		return sent, state.ReasonInvalidParams.Errorf("/%s takes no argument", name)
	case c.takesTurn:
		s.mu.Lock()
		defer s.mu.Unlock()
		p.Delivery = state.DeliveryQueue
		return state.Sent{ItemID: p.itemID}, s.enqueue(p)
	case c.picks && argument == "":
		sent.Pick = "/" + name + " "
	case c.send != nil:
		return c.send(s, p)
	default:
		if result, err = c.run(commandCall{Session: s, client: p.client, argument: argument}); err != nil {
			return sent, err
		}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if result.notice == "" {
		p.itemID = ""
	}
	if err := s.accept(p); err != nil {
		return state.Sent{}, err
	}
	if result.notice != "" {
		s.put(state.Item{ID: p.itemID, Kind: state.ItemNotice, Text: result.notice, Status: state.ItemDone})
	}
	s.offerDraft(result.unsent)
	sent.ItemID, sent.SwitchTo = p.itemID, result.switchTo
	return sent, nil
}

// offerDraft puts prompts back into the composer, unless something else is there.
func (s *Session) offerDraft(unsent state.Unsent) {
	if text := strings.Join(unsent.Prompts, "\n\n"); text != "" && s.view.Draft.Empty() {
		s.setDraft(nil, state.Draft{Text: text, Cursor: len(text), Attachments: unsent.Attachments})
	}
}

// Complete returns the ways to go on from a draft's text up to the caret.
func (s *Session) Complete(ctx context.Context, client *Client, text string) state.Completions {
	wordStart := strings.LastIndexAny(text, " \t\n") + 1
	if query, ok := strings.CutPrefix(text[wordStart:], "@"); ok {
		choices := append(s.terminalChoices(client, query), s.fileChoices(client, strings.TrimPrefix(query, `"`))...)
		return state.Completions{Start: wordStart, Choices: choices}
	}
	if wordStart == 0 && strings.HasPrefix(text, "/") {
		return state.Completions{Choices: matching(append(commandChoices(), s.agentCommands(client)...), text)}
	}
	if name, argument, ok := parseCommand(text); ok {
		if c, _ := findCommand(name); c.choices != nil {
			start := len(text) - len(strings.TrimLeftFunc(text[strings.IndexFunc(text, unicode.IsSpace):], unicode.IsSpace))
			return state.Completions{Start: start, Choices: c.choices(ctx, commandCall{Session: s, client: client, argument: argument})}
		}
	}
	return state.Completions{Start: len(text)}
}

func (s *Session) fileChoices(client *Client, query string) (choices []state.Choice) {
	folder := s.cwd
	if s.lacksFolder() {
		folder = s.origin
	}
	for _, path := range s.manager.hub.Open(folder, client.Editor).Complete(query, maxChoices) {
		mention := "@" + path
		if strings.ContainsFunc(path, unicode.IsSpace) {
			mention = `@"` + path + `"`
		}
		choices = append(choices, state.Choice{Text: mention, Label: path})
	}
	return choices
}

func commandChoices() (choices []state.Choice) {
	for _, c := range commands() {
		choices = append(choices, state.Choice{Text: "/" + c.name, Label: c.usage(), Detail: c.help})
	}
	return choices
}

func (c command) usage() string { return strings.TrimSpace("/" + c.name + " " + c.argument) }

// matching keeps the choices whose text fits a query, best first.
func matching(choices []state.Choice, query string) []state.Choice {
	if query == "" || query == "/" {
		return choices
	}
	texts := make([]string, len(choices))
	for i, choice := range choices {
		texts[i] = choice.Text
	}
	var kept []state.Choice
	for _, match := range fuzzy.Find(query, texts) {
		kept = append(kept, choices[match.Index])
	}
	return kept
}
