package session

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"agentls/internal/base/problem"
	"agentls/session/state"
)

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
	// offspring is the id for a session that the command makes.
	offspring string
}

// outcome is what a command leaves behind.
type outcome struct {
	notice   string
	fields   *state.Notice // Of the notice.
	switchTo string
	pick     string
	unsent   state.Unsent // Goes into the draft.
	// retracted is a prompt that an undo put into the draft, and that is out of date now.
	retracted string
}

func showing(notice state.Item) outcome { return outcome{notice: notice.Text, fields: notice.Notice} }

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
		return sent, problem.UnknownCommand.Errorf("there is no command /%s; see /help, or start with a space to send it as text", name)
	case c.argument == "" && argument != "":
		return sent, problem.InvalidParams.Errorf("/%s takes no argument", name)
	case c.takesTurn:
		s.mu.Lock()
		defer s.mu.Unlock()
		p.Delivery = state.DeliveryQueue
		return state.Sent{ItemID: p.itemID}, s.enqueue(p)
	case c.picks && argument == "":
		result.pick = "/" + name + " "
	case c.send != nil:
		return c.send(s, p)
	default:
		if result, err = c.run(commandCall{Session: s, client: p.client, argument: argument, offspring: s.offspringOf(p)}); err != nil {
			return sent, err
		}
	}
	return s.conclude(p, result)
}

// conclude stores a command that has run, and shows its outcome. It takes the lock.
func (s *Session) conclude(p *prompt, result outcome) (state.Sent, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if result.notice == "" {
		p.itemID = ""
	}
	if err := s.accept(p); err != nil {
		if len(result.unsent.Prompts) == 0 {
			return state.Sent{}, err
		}
		// The prompts have left the queue, so they must reach the composer even on a full disk.
		s.clearSubmitted(p)
	}
	if result.notice != "" {
		s.put(state.Item{ID: p.itemID, Kind: state.ItemNotice, Text: result.notice, Notice: result.fields, Status: state.ItemDone})
	}
	s.handBack(result.unsent)
	return state.Sent{ItemID: p.itemID, SwitchTo: result.switchTo, Pick: result.pick}, nil
}

func (c command) usage() string { return strings.TrimSpace("/" + c.name + " " + c.argument) }
