package commands

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agentls/internal/base/cut"
	"agentls/internal/base/problem"
	"agentls/internal/base/random"
	"agentls/session"
	"agentls/session/attempts"
	"agentls/session/config"
	"agentls/session/notice"
	"agentls/session/state"
	"agentls/session/tasks"
	"agentls/session/worktree"
)

// maxKeptPrompt is how much of its prompt a set keeps, in bytes.
const maxKeptPrompt = 2 << 10

var attemptsView = &state.View{Kind: state.ViewAttempts}

// startAttempts checks all that it can, and then starts a session for each name.
func startAttempts(c call, in *session.Incoming) (state.Sent, error) {
	if _, _, err := c.session.Folder().Load(c.client.Env); err != nil { // They name the agents.
		return state.Sent{}, err
	}
	request, err := attempts.Parse(c.argument, agentIDs(c))
	if err != nil {
		return state.Sent{}, err
	}
	if err := admit(c, in, request.Entrants); err != nil {
		return state.Sent{}, err
	}
	earlier, _ := attempts.Of(c.session)
	set, err := launch(c, in, request)
	if err != nil {
		return state.Sent{}, err
	}
	set.Keep(c.session)
	c.nameAfter(in.Text)
	c.session.Notify(notice.Text(describeStart(c, set, earlier)))
	return followAttempts(c, in, set)
}

func agentIDs(c call) []string {
	ids := []string{config.NativeAgent}
	for _, agent := range c.manager.HostedAgents(c.nextTurn().Config) {
		ids = append(ids, agent.Text)
	}
	return ids
}

// admit completes each entrant's choices, or tells why not all of them can start.
func admit(c call, in *session.Incoming, entrants []attempts.Entrant) error {
	if attempts.Is(c.session) {
		return problem.InvalidParams.Errorf("this session is an attempt itself; /try in the one that started it: "+
			"/sessions %s", c.session.Info().StartedBy)
	}
	if c.session.Worktree(c.client).Exists() {
		return problem.InvalidParams.Errorf("attempts start from the files in %s, and not from this session's "+
			"worktree; land its work first, or /try in a /new session", c.session.Info().Folder())
	}
	if in.Unattended {
		if err := c.session.RequireIdle("wait for attempts in"); err != nil {
			return err
		}
	}
	own := c.nextTurn().Settings
	for i := range entrants {
		chosen := &entrants[i].Chosen
		chosen.Mode = state.ModeEdit // The one that works unasked, and in the sandbox.
		if chosen.Agent == own.Agent {
			chosen.Model = cmp.Or(chosen.Model, own.Model)
		}
		next := c.session.NextTurn(c.client, *chosen)
		checker, able := next.Agent.(session.CostChecker)
		if able && next.Err == nil && cmp.Or(in.Budget.Cost, own.Budget.Cost) > 0 {
			next.Err = checker.CheckCost(next.Config)
		}
		if next.Err != nil {
			return fmt.Errorf("nothing was started, since %s cannot work: %w", entrants[i].Name, next.Err)
		}
	}
	return nil
}

// launch makes all the sessions before it gives any of them the prompt.
// Their ids are the same when the command is sent again, so that starts nothing twice.
func launch(c call, in *session.Incoming, request attempts.Request) (attempts.Set, error) {
	set := attempts.Set{Parent: c.session.ID(), Prompt: cut.Head(request.Prompt, maxKeptPrompt)}
	var children []*session.Session
	var unmade []worktree.Git
	for _, entrant := range request.Entrants {
		child, err := c.session.Sibling(c.client, random.IDFrom(c.newID+" "+entrant.Name), true)
		if err != nil {
			return set, err
		}
		defer child.Release()
		if err := child.Configure(c.client, entrant.Chosen); err != nil {
			return set, err
		}
		children = append(children, child)
		set.Members = append(set.Members, attempts.Member{SessionID: child.ID(), Name: entrant.Name})
		if !attempts.Is(child) {
			unmade = append(unmade, child.Worktree(c.client).Git)
		}
	}
	if err := worktree.Pin(c.ctx, unmade...); err != nil {
		return set, fmt.Errorf("nothing was started, since the files cannot be copied: %w", err)
	}
	prompt := session.Prompt{
		Text: request.Prompt, Attachments: in.Attachments, MessageID: in.MessageID, Force: true,
		Unattended: in.Unattended, Budget: in.Budget,
	}
	if in.Typed() { // Its mentions are the person's own. No draft has this number.
		prompt.DraftSeq = new(int64(-1))
	}
	for i, child := range children {
		set.Keep(child)
		child.StartedBy(set.Parent, tasks.InSet)
		_, err := child.Receive(c.client, prompt, func(first *session.Incoming) (state.Sent, error) {
			if err := child.Rename(set.Members[i].Name + ": " + set.Prompt); err != nil {
				return state.Sent{}, err
			}
			first.Slash, _ = c.parse(first.Text)
			return first.Enqueue()
		})
		if err != nil {
			for _, started := range children[:i] {
				started.Cancel()
			}
			return set, err
		}
	}
	return set, nil
}

// describeStart also tells what the person might otherwise count on.
func describeStart(c call, set, earlier attempts.Set) string {
	var names, remarks []string
	for _, member := range set.Members {
		names = append(names, member.Name)
		child, err := c.manager.Acquire(member.SessionID)
		if err != nil {
			continue
		}
		if why := child.Info().NoSandbox; why != "" {
			remarks = append(remarks, "No sandbox, so commands and the check need approval: "+why)
		}
		child.Release()
	}
	slices.Sort(remarks)
	lines := append([]string{"Trying with " + strings.Join(names, ", ") + ": " + cut.Headline(set.Prompt)},
		slices.Compact(remarks)...)
	if mode := c.session.Info().Mode; mode == state.ModeAsk || mode == state.ModePlan {
		lines = append(lines, "They work in mode edit and not "+string(mode)+", each in a worktree of its own.")
	}
	if checkOf(c) == "" {
		lines = append(lines, attempts.NoCheck)
	}
	if left, _ := c.desk().Remaining(earlier.Members...); len(left) > 0 && !slices.Equal(earlier.Members, set.Members) {
		lines = append(lines, "The attempts at “"+cut.Headline(earlier.Prompt)+"” stay; /tasks has them.")
	}
	return strings.Join(lines, "\n")
}
