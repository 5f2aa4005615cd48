package session

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"

	"agentls/internal/base/bug"
	"agentls/internal/base/logs"
	"agentls/session/history"
	"agentls/session/state"
)

var errStopped = errors.New("the turn was interrupted because the server stopped; send a prompt to go on")

// showPrompt adds a prompt to the running turn's part of the transcript.
func (s *Session) showPrompt(p *prompt) {
	attachments := slices.Clone(p.Attachments)
	for i := range attachments {
		attachments[i].Data = ""
	}
	s.put(state.Item{
		ID: p.itemID, Kind: state.ItemUser, Text: p.Text, Status: state.ItemDone, TurnID: s.turn.ID, Attachments: attachments,
	})
}

func (s *Session) beginTurn(p *prompt) {
	// A turn that ends by itself leaves its background processes until the session closes.
	ctx, cancel := context.WithCancel(s.ctx)
	turn := &Turn{ID: newID(), session: s, prompt: p, ctx: ctx, cancel: cancel, Files: s.manager.hub.Open(s.cwd, p.client.Editor)}
	s.turn = turn
	s.announceWork(p)
	if p.chore == nil {
		s.usageBefore = s.view.Session.Usage
		s.showPrompt(p)
	}
	s.start(func() {
		if p.ended != nil {
			defer close(p.ended)
		}
		err := bug.Catch("a turn of session "+s.id, func() error { return turn.run(ctx) })
		turn.update(func(s *Session) { s.endTurn(err) })
	})
}

// run prepares the turn from the settings as they are now, and hands it to the agent.
func (t *Turn) run(ctx context.Context) error {
	if t.prompt.chore != nil {
		t.prompt.chore(ctx, t)
		return nil
	}
	defer t.endWatch()
	s := t.session
	ground := s.survey(t.prompt.client, Chosen{})
	saved, err := s.savedRules(t.prompt.client.Env)
	unsent := t.prompt.Text
	if ground.err != nil {
		unsent = s.maskerOutsideTurn(ground.Config).Mask(unsent)
	}
	t.update(func(s *Session) {
		s.adopt(ground)
		t.Config, t.Info, t.saved = ground.Config, s.view.Session, saved
		t.startMeter()
		err = cmp.Or(err, s.openHistory(t.ID))
		if _, _, isCommand := parseCommand(t.prompt.Text); err == nil && ground.err != nil && !isCommand && t.prompt.Text != "" {
			// The next prompt may be "try again". Attachments stay out, since the rules may not have loaded.
			s.record(t.ID, history.Message{Role: history.RoleUser, ItemID: t.prompt.itemID, Text: unsent})
		}
	})
	slog.Debug("turn started", "session", s.id, "agent", ground.Settings.Agent, "model", ground.model, "mode", ground.Mode, "cwd", s.cwd)
	if logs.Tracing() {
		trace(ground.Config, "prompt", t.Mask(t.prompt.Text), "session", s.id)
	}
	if err = cmp.Or(ground.err, err); err != nil {
		return err
	}
	if err := s.makeWorktree(ctx, t.Env, t.ID); err != nil {
		return err
	}
	if compact := t.compaction(ground.agent); compact != nil {
		return compact(ctx)
	}
	expanded, err := t.expand(ctx, ground.agent)
	if expanded == nil {
		return err
	}
	if err := t.recordPrompt(expanded); err != nil {
		return err
	}
	if _, hosted := ground.resident(); hosted {
		defer t.Watch()()
	}
	if err := ground.agent.Run(ctx, t); err != nil {
		return err
	}
	t.announceResult(ctx)
	return nil
}

// endTurn closes all that the turn opened, and goes on with the queue.
func (s *Session) endTurn(err error) {
	turn := s.turn
	s.denyApprovals()
	turn.meter.stopClock()
	status, ending := state.ItemDone, ""
	switch {
	case turn.cancelled:
		status, ending = state.ItemCancelled, "Cancelled"
	case turn.meter.stopped != "":
		status, ending = state.ItemFailed, turn.meter.stopped
	case s.ctx.Err() != nil:
		status, ending = state.ItemFailed, errStopped.Error()
	case err != nil:
		status, ending = state.ItemFailed, err.Error()
	}
	slog.Debug("turn ended", "session", s.id, "status", status, "error", err)
	s.closeItems(status, func(item state.Item) bool { return item.TurnID == turn.ID })
	if s.ctx.Err() != nil {
		s.returnQueue()
	}
	if ending != "" {
		s.notice(turn.ID, status, ending)
	} else {
		s.concludeFix(turn)
	}

	s.turn = nil
	if len(s.queue) > 0 {
		s.beginTurn(s.dequeue(0))
	} else {
		s.announceStatus()
	}
	s.saveOrWarn()
}

// recover marks what a crash interrupted. Nothing is run or sent again.
func (s *Session) recover(openNotes []string) {
	defer s.handBack(state.Unsent{Prompts: openNotes})
	if s.view.Session.Status == state.SessionIdle && !slices.ContainsFunc(s.view.Items, state.Item.Open) {
		return
	}
	turnID := ""
	for _, item := range s.view.Items {
		turnID = cmp.Or(item.TurnID, turnID)
	}
	s.interrupt(turnID, errStopped)
}
