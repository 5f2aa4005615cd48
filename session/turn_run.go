package session

import (
	"cmp"
	"log/slog"
	"slices"
	"strings"

	"agentls/internal/base/logs"
	"agentls/session/attachments"
	"agentls/session/attempts"
	"agentls/session/config"
	"agentls/session/history"
	"agentls/session/pdf"
	"agentls/session/state"
)

func (l *locked) beginTurn(in *Incoming) { l.beginTurnAs(in, in) }

// beginTurnAs starts a turn for one prompt, and shows another in its place.
func (l *locked) beginTurnAs(in, shown *Incoming) {
	l.begin(in, runTurn)
	l.task.Prompted()
	l.record.UsageBefore = l.view.Session.Usage
	l.record.Values = withoutUntaken(l.record.Values)
	l.showPrompt(shown)
}

// showPrompt adds a prompt to the running turn's part of the transcript.
func (l *locked) showPrompt(in *Incoming) {
	attached := slices.Clone(in.Attachments)
	for i := range attached {
		attached[i].Data = ""
	}
	l.put(state.Item{
		ID: in.itemID, Kind: state.ItemUser, Text: in.Text, Status: state.ItemDone,
		TurnID: l.running.id, Attachments: attached,
	})
}

// runTurn prepares a turn from the settings as they are now, and hands it to the agent.
func runTurn(w *work) (err error) {
	s := w.session
	next := s.NextTurn(w.prompt.Client, config.Chosen{})
	t, err := w.prepareTurn(next, nil)
	if err != nil {
		return cmp.Or(next.Err, err)
	}
	defer func() { t.finishInWorktree(err == nil && w.ctx.Err() == nil && !t.compacts(next.Agent)) }()
	defer s.refreshPorts()
	if t.Parent() == nil {
		defer t.Edits.Close()
	}
	slog.Debug("turn started", "session", s.id,
		"agent", next.Settings.Agent, "model", next.Model, "mode", next.Mode, "cwd", s.cwd)
	if logs.Tracing() {
		logs.Trace("prompt", t.Masks.Mask(w.prompt.Text), t.Secrets(), "session", s.id)
	}
	if next.Err != nil {
		t.recordUnanswered()
		return next.Err
	}
	if err := w.prompt.prepareWorktree(w.ctx, w.id); err != nil {
		return err
	}
	if attempts.Is(s) && w.prompt.Text == attempts.CheckCommand {
		return t.attempt().Judge(w.ctx, func() error { return nil })
	}
	if ready, err := t.takePrompt(next.Agent); !ready || err != nil {
		return err
	}
	if attempts.Is(s) {
		return t.attempt().Judge(w.ctx, func() error { return t.runPastLimits(next) })
	}
	return t.runPastLimits(next)
}

// takePrompt readies the history for the agent, and reports whether there is anything for that to do.
func (t *Turn) takePrompt(agent Agent) (ready bool, _ error) {
	t.agent = agent
	if t.work.prompt.begun {
		return true, t.recordResumption()
	}
	if t.compacts(agent) {
		return true, nil
	}
	in, err := t.expand(agent)
	if in == nil {
		return false, err
	}
	t.work.update(func(l *locked) { l.running.taken = true })
	if briefer, able := agent.(Briefer); able {
		if note := briefer.Brief(t.work.ctx, t); note != "" {
			t.work.session.Note(note)
		}
	}
	return true, t.recordPrompt(in)
}

func (t *Turn) compacts(agent Agent) bool {
	_, able := agent.(Compactor)
	return able && t.work.prompt.Slash.Name == "compact"
}

// run has one agent work on the turn.
func (t *Turn) run(agent Agent) error {
	t.agent = agent
	ctx, in := t.work.ctx, t.work.prompt
	if t.compacts(agent) {
		return agent.(Compactor).Compact(ctx, t, in.Slash.Argument)
	}
	if _, hosted := agent.(HostedAgent); hosted { // It changes files by itself.
		defer t.Edits.Checkpoint()()
	}
	return agent.Run(ctx, t)
}

// recordUnanswered keeps a prompt that no agent could take, since the next one may be "try again".
// Its attachments stay out, since the rules may not have loaded. /retry records it anew, with them.
func (t *Turn) recordUnanswered() {
	in := t.work.prompt
	if in.Text != "" && in.Slash.Name == "" && !in.Target.IsFix() && !in.begun {
		message := history.Message{Role: history.RoleUser, ItemID: in.itemID, Text: in.Text}
		_ = t.Record(message) // The turn fails anyway, and its last save reports a full disk.
	}
}

// expand returns the turn's prompt as the model is to see it, or nil if there is none.
func (t *Turn) expand(agent Agent) (*Incoming, error) {
	in := t.work.prompt
	expander, able := agent.(Expander)
	if !able || in.Slash.Name == "" {
		return in, nil
	}
	expansion, err := expander.Expand(t.work.ctx, t, in.Slash.Name, in.Slash.Argument)
	if err != nil || expansion.Text == "" {
		t.work.update(func(l *locked) {
			if l.history.Head() == 0 && l.view.Session.Title == in.title {
				l.describe(func(info *state.Session) { info.Title = "" }) // The first real prompt names the session.
			}
		})
		return nil, err
	}
	// The person typed only the argument. Files that the rest mentions are attached as for a program's text.
	expanded := *in
	expanded.Attachments = slices.Concat(in.Attachments, t.attachments(in).Mentions())
	expanded.Text = expansion.Own
	expanded.Attachments = append(expanded.Attachments, t.attachments(&expanded).MentionsIn(expansion.OwnDir)...)
	expanded.Text, expanded.expansion = expansion.Written, expansion.Text
	expanded.DraftSeq = nil
	for _, name := range t.attachments(&expanded).Withheld() {
		t.Notice(name + " is not attached: the agent must ask before it reads that.")
	}
	return &expanded, nil
}

// recordPrompt adds a prompt to the history, with its attachments and the notes that wait.
func (t *Turn) recordPrompt(in *Incoming) error {
	notes := t.takeNews()
	ofTerminal, err := in.Window().Notes(t.work.session.ctx, in.Text)
	if err != nil {
		t.Notice(err.Error())
	}
	message := history.Message{Role: history.RoleUser, ItemID: in.itemID}
	attached, failures := t.attachments(in).Attach(t.work.ctx, &message)
	for _, failure := range failures {
		t.Notice(failure)
	}
	if t.Masks.Mask(in.Text) != in.Text {
		t.Notice("Your prompt holds a secret, which the model gets as a mask.")
	}
	attached = append(attached, t.guidance(message)...)
	text := cmp.Or(in.expansion, in.Text)
	message.Text = strings.Join(slices.Concat(notes, ofTerminal, attached, []string{text}), "\n\n")
	return t.Record(message)
}

// guidance returns the agent's instructions for the files that a message shows, if it has any.
func (t *Turn) guidance(message history.Message) []string {
	guide, able := t.agent.(Guide)
	if !able {
		return nil
	}
	var paths []string
	for _, shown := range message.Seen {
		paths = append(paths, shown.Path)
	}
	if note := guide.Guide(t, paths); note != "" {
		return []string{note}
	}
	return nil
}

// takeNews returns what has happened since the model was last told.
func (t *Turn) takeNews() (notes []string) {
	t.work.update(func(l *locked) { notes, l.record.Notes = l.record.Notes, nil })
	if news := t.Edits.BufferNews(); news != "" {
		notes = append(notes, news)
	}
	return notes
}

func (t *Turn) attachments(in *Incoming) attachments.Prompt {
	return attachments.Prompt{
		Text: in.Text, Attachments: in.Attachments, Typed: in.Typed(), Masks: t.Masks,
		PDFs: pdf.Reader{Runner: t.Shell.Runner, Config: t.Config},
	}
}
