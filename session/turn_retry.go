package session

import (
	"maps"
	"strings"

	"agentls/session/history"
	"agentls/session/retry"
	"agentls/session/state"
	"agentls/session/stored"
)

// Retry accepts /retry, and starts a turn that goes on with the prompt of the last one.
// parse recognises that prompt as a slash command.
func (in *Incoming) Retry(parse func(text string) (SlashCommand, bool)) (state.Sent, error) {
	in.Text, in.Attachments = retry.Command, nil
	kept := retry.Kept.Get(in.session)
	return state.Sent{ItemID: in.itemID}, in.session.state.Try(func(l *locked) error {
		if err := l.requireIdle("retry in"); err != nil && !l.onlySidesRun() {
			return err
		}
		past, err := l.past()
		if err != nil {
			return err
		}
		task, err := retry.Find(past, kept)
		if err != nil {
			return err
		}
		if err := l.accept(in); err != nil {
			return err
		}
		if task.Head != past.Head {
			l.history.MoveHead(task.Head)
		}
		again := *in
		again.itemID, again.Text, again.Attachments = task.ItemID, task.Text, task.Attachments
		again.Slash, _ = parse(task.Text)
		again.begun = task.Begun
		again.DraftSeq = nil
		if task.Typed {
			again.DraftSeq = new(int64)
		}
		l.beginTurnAs(&again, in)
		l.saveOrWarn()
		return nil
	})
}

// withdrawRetry ends the offer to go on from the last turn, once the model no longer sees that.
func (l *locked) withdrawRetry() {
	if notice, offered := l.view.RetryNotice(); offered {
		notice.Retryable = false
		l.put(notice)
	}
}

// recordResumption readies the history for an agent that goes on with a prompt which is in there already.
func (t *Turn) recordResumption() error {
	notes := t.takeNews()
	if note := retry.Note(t.History()); note != "" {
		notes = append(notes, note)
	}
	if len(notes) == 0 {
		return nil
	}
	return t.Record(history.Message{Role: history.RoleUser, Text: strings.Join(notes, "\n\n")})
}

// keepUntaken keeps for /retry what the transcript lacks of a prompt that is not in the history.
func (l *locked) keepUntaken(in *Incoming) {
	untaken := retry.Untaken{ItemID: in.itemID, Attachments: in.Attachments, Typed: in.Typed()}
	l.record.Values = retry.Kept.Changing(func(kept *retry.Untaken) { *kept = untaken })(l.record.Values)
}

// withoutUntaken drops that again, since its images would be written with each save.
func withoutUntaken(values stored.Values) stored.Values {
	values = maps.Clone(values)
	delete(values, string(retry.Kept))
	return values
}
