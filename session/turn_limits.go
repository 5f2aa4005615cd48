package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentls/internal/base/guarded"
	"agentls/session/answers"
	"agentls/session/attempts"
	"agentls/session/config"
	"agentls/session/quota"
	"agentls/session/state"
)

// runPastLimits has an agent work on the turn, and after a vendor's limit whoever the relay names.
func (t *Turn) runPastLimits(first NextTurn) error {
	w, now, tries := t.work, t, 0
	defer func() {
		if now != t && t.Parent() == nil { // A fallback ends with its turn.
			w.update(w.session.NextTurn(w.prompt.Client, config.Chosen{}).shown())
		}
	}()
	err := t.relay.Run(w.ctx, first.candidate(), func(who quota.Candidate) (worked bool, err error) {
		next := first
		if tries++; tries > 1 {
			if t.Parent() != nil && who.Agent != first.Settings.Agent {
				return true, fmt.Errorf("a limit stopped this subagent, and the turn goes on with %s", who.Name)
			}
			next = t.nextWith(config.Chosen{Agent: who.Agent, Model: who.Model})
			if now, err = now.handOver(next); err != nil {
				return false, err
			}
		}
		now.runsAs = who
		if t.Role().Model != "" && tries == 1 { // Its own model works for as long as its parent's does.
			now.runsAs = t.Parent().turn.runsAs
		}
		before := guarded.Get(&w.session.state, (*locked).lastAction)
		err = now.run(next.Agent)
		if err != nil && w.ctx.Err() == nil {
			w.update(func(l *locked) { l.closeWork(state.ItemFailed) })
		}
		return guarded.Get(&w.session.state, (*locked).lastAction) != before, err
	})
	if _, stopped := errors.AsType[*quota.Stopped](err); stopped && t.Parent() != nil {
		t.Root().work.cancel(err)
	}
	if stopped, bySubagent := errors.AsType[*quota.Stopped](context.Cause(w.ctx)); bySubagent {
		return stopped
	}
	return err
}

// Overtaken returns an error once the turn has gone to another model or agent, after a limit that a
// subagent has met. An agent that has subagents asks before each request, and returns that error.
func (t *Turn) Overtaken() error { return t.relay.Overtaken(t.runsAs) }

// lastAction returns the id of the latest call on files or of a command. Text proves no work, as hosted
// agents send warnings as replies, and other calls include the start of a local server.
func (l *locked) lastAction() string {
	kinds := []state.ToolKind{state.ToolRead, state.ToolSearch, state.ToolEdit, state.ToolCommand}
	for _, item := range slices.Backward(l.view.Items) {
		if item.Tool != nil && item.TurnID != "" && slices.Contains(kinds, item.Tool.Kind) {
			return item.ID
		}
	}
	return ""
}

// nextWith returns what the turn would go on with after a choice. Its mode stays, whatever the settings say by now.
func (t *Turn) nextWith(change config.Chosen) NextTurn {
	s := t.work.session
	change.Mode = s.Info().Mode
	return s.NextTurn(t.work.prompt.Client, change)
}

// handOver returns the turn as the next agent gets it. If that fails, it returns the turn as it is.
func (t *Turn) handOver(next NextTurn) (*Turn, error) {
	if next.Err != nil {
		return t, next.Err
	}
	after, err := t.work.prepareTurn(next, t)
	if err == nil && !t.compacts(next.Agent) {
		err = after.recordResumption()
	}
	return after, err
}

func (n NextTurn) candidate() quota.Candidate {
	if n.Hosted() {
		return quota.Candidate{Name: n.Settings.Agent, Agent: n.Settings.Agent, Model: n.Settings.Model}
	}
	return quota.Candidate{Name: n.Model, Agent: n.Settings.Agent, Model: n.Model}
}

// limitedTurn implements quota.Turn.
type limitedTurn struct{ *Turn }

func (t limitedTurn) Find(name string) (quota.Candidate, error) {
	name = strings.TrimSpace(name)
	change := config.Chosen{Agent: strings.ToLower(name)}
	if strings.Contains(name, "/") {
		change = config.Chosen{Agent: config.NativeAgent, Model: name}
	}
	next := t.nextWith(change)
	if t.work.prompt.Slash.Name == "compact" && (t.Hosted() || next.Hosted()) {
		return quota.Candidate{}, errors.New("an agent compacts only its own history")
	}
	if checker, able := next.Agent.(CostChecker); able && next.Err == nil && t.Budget.LimitsCost() {
		next.Err = checker.CheckCost(next.Config)
	}
	return next.candidate(), next.Err
}

func (t limitedTurn) SetUp(ctx context.Context) []string {
	providers := t.work.session.manager.providers
	var names []string
	if t.Hosted() && t.nextWith(config.Chosen{Agent: config.NativeAgent}).Settings.Model != "" {
		names = append(names, config.NativeAgent)
	}
	for _, agent := range providers.HostedAgents(t.Config) {
		names = append(names, agent.Text)
	}
	for _, option := range providers.SetupOptions(ctx, t.Config) {
		if option.Model != "" && !option.NeedsKey {
			names = append(names, option.Model)
		}
	}
	return names
}

func (t limitedTurn) Ask(ctx context.Context, question state.Approval) (string, error) {
	run := t.StartTool(state.Tool{Name: "limit", Kind: state.ToolQuestion, Title: question.Title})
	answer, err := run.confirm(ctx, question)
	if err != nil {
		return "", err
	}
	chosen := answers.Chosen(question, answer)[0] // The question has an option for dismissing it.
	run.Describe(func(tool *state.Tool) { tool.Summary = chosen.Label })
	run.Finish(state.ItemDone, question.Reason)
	return chosen.ID, nil
}

func (t limitedTurn) Choose(who quota.Candidate) error {
	return t.work.session.Configure(t.work.prompt.Client, config.Chosen{Agent: who.Agent, Model: who.Model})
}

func (t limitedTurn) ShowWait(until time.Time, picked chan<- string) {
	t.work.update(func(l *locked) {
		l.running.picked = picked
		l.describe(func(info *state.Session) { info.ResumesAt = max(until.UnixMilli(), 0) })
	})
}

// pick tells a turn that waits for a limit's end whom the person has chosen.
func (l *locked) pick(who quota.Candidate) {
	if l.running == nil {
		return
	}
	select {
	case l.running.picked <- who.Name:
	default: // It does not wait.
	}
}

func (t limitedTurn) Pause() func() { return t.Budget.Pause() }

func (t *Turn) newRelay(first NextTurn) *quota.Relay {
	options := quota.Options{Unattended: t.work.prompt.Unattended, Fallback: t.Settings.Fallback, Zone: t.Env.Zone()}
	options.Alone = attempts.Is(t.work.session)
	return quota.New(limitedTurn{t}, first.candidate(), options)
}

// spareQueue hands the queued prompts back to the composer, since they would meet the same limit, and says so.
// An unattended one stays, as its run waits for it and may have a fallback.
func (l *locked) spareQueue() (said string) {
	var unsent state.Unsent
	for _, in := range slices.Clone(l.queue) {
		if !in.Unattended {
			one := l.takeBack(in.itemID)
			unsent.Prompts = append(unsent.Prompts, one.Prompts...)
			unsent.Attachments = append(unsent.Attachments, one.Attachments...)
			said = " What was queued is back in the composer."
		}
	}
	l.handBack(unsent)
	return said
}
