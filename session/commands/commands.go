// Package commands decides what a prompt is: a slash command, one of "!", "?" and "&", or words for the agent.
// It runs the first two, and completes a draft. Every slash command is a row in table.go.
package commands

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"agentls/internal/base/problem"
	"agentls/session"
	"agentls/session/client"
	"agentls/session/state"
)

// Commands is the way into a manager's sessions for what people type.
type Commands struct {
	// StopPage turns the web page off. Set it before any prompt is sent.
	StopPage func() error

	manager *session.Manager
}

// New returns the commands for a manager's sessions.
func New(manager *session.Manager) Commands { return Commands{manager: manager} }

// Send takes a prompt. It returns once that is on disk.
func (cs Commands) Send(s *session.Session, by *client.Client, prompt session.Prompt) (sent state.Sent, err error) {
	if !setsUp(by, prompt) {
		return cs.receive(s, by, prompt)
	}
	err = cs.SetUp(s, by, func() error {
		sent, err = cs.receive(s, by, prompt)
		return err
	})
	return sent, err
}

func (cs Commands) receive(s *session.Session, by *client.Client, prompt session.Prompt) (state.Sent, error) {
	return s.Receive(by, prompt, func(in *session.Incoming) (state.Sent, error) {
		c := call{ctx: s.Context(), session: s, manager: cs.manager, client: by, newID: in.NewSessionID()}
		c.stopPage = cs.StopPage
		if in.Typed() {
			in.Text = withoutUndonePrompt(c, in.Text)
		}
		if typed, isCommand := c.parse(in.Text); isCommand {
			c.argument = typed.Argument
			sent, err := runCommand(c, in, typed.Name)
			if own := "/" + session.OwnPrefix + typed.Name; err != nil && hasAgentCommand(c, own) {
				err = fmt.Errorf("%w (your own command of that name is %s)", err, own)
			}
			return sent, err
		}
		// Only a person's first character means something. A program's text may start with anything.
		if in.Typed() && strings.IndexAny(in.Text, "!?&") == 0 {
			c.argument = strings.TrimSpace(in.Text[1:])
			return runPrefixed(c, in)
		}
		return in.Enqueue()
	})
}

// IsCommand reports whether a text has the form of a slash command.
func IsCommand(text string) bool {
	_, isCommand := parse(text)
	return isCommand
}

// parse recognises "/name argument". A path such as /usr/bin is no command.
func parse(text string) (_ session.SlashCommand, isCommand bool) {
	rest, slashed := strings.CutPrefix(text, "/")
	end := strings.IndexFunc(rest+" ", unicode.IsSpace)
	name := strings.ToLower(rest[:end])
	if !slashed || name == "" || strings.ContainsAny(name, "/*") {
		return session.SlashCommand{}, false
	}
	return session.SlashCommand{Name: name, Argument: strings.TrimSpace(rest[end:])}, true
}

func (c call) parse(text string) (_ session.SlashCommand, isCommand bool) {
	return parseAmong(text, func() []state.Choice { return agentCommands(c) })
}

// parseAmong also tells /speckit.plan from /file.txt, by whether a known command starts so.
func parseAmong(text string, known func() []state.Choice) (_ session.SlashCommand, isCommand bool) {
	typed, isCommand := parse(text)
	group, _, dotted := strings.Cut(typed.Name, ".")
	inGroup := func(choice state.Choice) bool { return strings.HasPrefix(strings.ToLower(choice.Text), "/"+group+".") }
	if dotted && !slices.ContainsFunc(known(), inGroup) {
		return session.SlashCommand{}, false
	}
	return typed, isCommand
}

func (c command) name() string { return strings.Fields(c.usage)[0][1:] }

func find(name string) (command, bool) {
	all := table()
	i := slices.IndexFunc(all, func(c command) bool { return c.name() == name })
	if i < 0 {
		return command{}, false
	}
	return all[i], true
}

func runCommand(c call, in *session.Incoming, name string) (state.Sent, error) {
	cmd, ours := find(name)
	switch {
	case !ours && isAgentCommand(c, name):
		return giveToAgent(c, in)
	case !ours:
		return state.Sent{}, problem.UnknownCommand.Errorf(
			"there is no command /%s; see /help, or start with a space to send it as text", name)
	case c.argument != "" && cmd.usage == "/"+name:
		return state.Sent{}, problem.InvalidParams.Errorf("/%s takes no argument", name)
	case c.argument == "" && cmd.pick != nil:
		return in.Conclude(outcome{Pick: "/" + name + " "})
	case cmd.take != nil:
		return cmd.take(c, in)
	}
	result, err := cmd.run(c)
	if err != nil {
		return state.Sent{}, err
	}
	return in.Conclude(result)
}

// giveToAgent queues a command that takes a turn.
func giveToAgent(c call, in *session.Incoming) (state.Sent, error) {
	in.Slash, _ = parse(in.Text)
	if in.Slash.Name == session.OwnPrefix+reviewCommand && c.nextTurn().Hosted() {
		in.Slash.Name = reviewCommand
		in.Text = strings.TrimSpace("/" + reviewCommand + " " + in.Slash.Argument)
	}
	in.Delivery = state.DeliveryQueue
	return in.Enqueue()
}

func retryTurn(c call, in *session.Incoming) (state.Sent, error) {
	known := agentCommands(c) // Retry holds the session's lock while it parses.
	return in.Retry(func(text string) (session.SlashCommand, bool) {
		return parseAmong(text, func() []state.Choice { return known })
	})
}

// agentCommands returns the agent's slash commands, or nil while they are not known.
// One of ours hides a hosted agent's of that name. The person's own gets another, and so does an agent's
// /review, since that is not what ours does.
func agentCommands(c call) []state.Choice {
	next := c.nextTurn()
	commander, ok := next.Agent.(session.Commander)
	if !ok || next.Err != nil && next.Hosted() {
		return []state.Choice{}
	}
	all := slices.Clone(commander.Commands(next.Config))
	builtIn := map[string]bool{}
	for _, cmd := range table() {
		builtIn["/"+cmd.name()] = true
	}
	for i, choice := range all {
		if builtIn[choice.Text] && (!next.Hosted() || choice.Text == "/"+reviewCommand) {
			all[i] = state.CommandChoice(session.OwnPrefix+choice.Text[1:], choice.Argument, choice.Detail)
		}
	}
	return slices.DeleteFunc(all, func(choice state.Choice) bool { return builtIn[choice.Text] })
}

func isAgentCommand(c call, name string) bool {
	known := agentCommands(c)
	return known == nil || slices.ContainsFunc(known, func(choice state.Choice) bool {
		own := strings.ToLower(choice.Text[1:])
		return name == own || strings.HasSuffix(own, ":") && strings.HasPrefix(name, own)
	})
}

func hasAgentCommand(c call, text string) bool {
	return slices.ContainsFunc(agentCommands(c), func(choice state.Choice) bool { return choice.Text == text })
}
