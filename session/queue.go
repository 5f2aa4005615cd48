package session

import (
	"cmp"
	"slices"

	"agentls/internal/base/cut"
	"agentls/internal/base/guarded"
	"agentls/internal/base/problem"
	"agentls/session/state"
)

const (
	maxQueuedPrompts = 100
	// maxQueuedBytes keeps a snapshot, which holds the whole queue, inside a frame.
	maxQueuedBytes = maxPromptBytes + maxAttachmentBytes
)

// Enqueue starts a turn for the prompt, or has it wait for the one that runs. It returns once the prompt is on disk.
func (in *Incoming) Enqueue() (state.Sent, error) {
	return state.Sent{ItemID: in.itemID}, in.session.state.Try(func(l *locked) error { return l.enqueue(in) })
}

// EnqueueInstead accepts a slash command by enqueueing a prompt that it stands for. Nobody typed that text,
// so a file that it mentions is attached only if the agent may read it.
func (in *Incoming) EnqueueInstead(text string) (state.Sent, error) {
	instead := *in
	instead.Text, instead.DraftSeq = text, nil
	return state.Sent{ItemID: in.itemID}, in.session.state.Try(func(l *locked) error {
		if err := l.enqueue(&instead); err != nil {
			return err
		}
		if in.clearsDraft() {
			l.rescueDraft(in.Client, in.Text)
			l.clearSubmitted(in)
		}
		return nil
	})
}

func (l *locked) enqueue(in *Incoming) error {
	if len(l.queue) >= maxQueuedPrompts {
		return problem.Busy.Errorf("%d prompts are queued already; wait for the turn, or cancel it", len(l.queue))
	}
	size := in.size()
	for _, waiting := range l.queue {
		size += waiting.size()
	}
	if size > maxQueuedBytes {
		const format = "the queued prompts would be over %d MiB; wait for the turn, or cancel it"
		return problem.Busy.Errorf(format, maxQueuedBytes>>20)
	}
	in.title = cmp.Or(in.Target.Title(), cut.Headline(in.Text), "Attachments")
	queued := state.Item{
		ID: in.itemID, Kind: state.ItemUser, Text: in.Text, Status: state.ItemPending,
		Delivery: cmp.Or(in.Delivery, state.DeliveryQueue), Attachments: in.Attachments,
	}
	if err := l.accept(in, queued); err != nil {
		return err
	}
	if l.running == nil {
		l.beginTurn(in)
		return nil
	}
	l.queue = append(l.queue, in)
	l.put(queued)
	if in.steers() {
		select {
		case l.running.steered <- struct{}{}:
		default:
		}
	}
	return nil
}

func (in *Incoming) steers() bool { return in.Delivery == state.DeliverySteer }

// WatchSteering has each steering prompt that is queued from now on send to a channel, if that has room.
// It is for an agent that does not reach Steer by itself between its steps.
func (t *Turn) WatchSteering(steered chan<- struct{}) {
	t.work.update(func(l *locked) { l.running.steered = steered })
}

// SteeringWaits reports whether Steer would take a prompt.
func (t *Turn) SteeringWaits() (waits bool) {
	t.work.update(func(l *locked) { waits = slices.ContainsFunc(l.queue, (*Incoming).steers) })
	return waits
}

// dequeue takes the first prompt that matches out of the queue and the transcript, or returns nil.
func (l *locked) dequeue(match func(*Incoming) bool) *Incoming {
	i := slices.IndexFunc(l.queue, match)
	if i < 0 {
		return nil
	}
	in := l.queue[i]
	l.queue = slices.Delete(l.queue, i, i+1)
	l.remove(in.itemID)
	return in
}

// returnQueue hands the prompts that will not run back to the composer.
// It goes by their items, which are all that a crash leaves of them.
func (l *locked) returnQueue() {
	l.queue = nil
	var unsent state.Unsent
	for _, item := range slices.Clone(l.view.Items) {
		if item.Queued() {
			unsent.Prompts = append(unsent.Prompts, item.Text)
			unsent.Attachments = append(unsent.Attachments, item.Attachments...)
			l.remove(item.ID)
		}
	}
	l.handBack(unsent)
}

// Cancel ends all of the session's work. It returns the notes on the turn's approvals, and the queue.
func (s *Session) Cancel() state.Unsent {
	return guarded.Get(&s.state, func(l *locked) state.Unsent { return l.cancel(true) })
}

// Stop is Cancel for the person's key. It spares a review or an aside, unless nothing else runs.
func (s *Session) Stop() state.Unsent {
	return guarded.Get(&s.state, func(l *locked) state.Unsent { return l.cancel(l.onlySidesRun()) })
}

func (l *locked) cancel(sidesToo bool) state.Unsent {
	for itemID, cancel := range l.ownCommands {
		if sidesToo || l.sides[itemID] == nil {
			cancel()
		}
	}
	var notes []string
	if r := l.running; r != nil {
		r.cancelled = true
		r.cancel(ErrCancelled)
		notes = l.takeNotes(r.work)
		l.denyApprovals(r.work)
	}
	unsent := l.takeBack("")
	unsent.Prompts = append(notes, unsent.Prompts...)
	return unsent
}

// TakeBack returns one queued prompt, or all if none is named. It also ends a review or an aside that is named.
func (s *Session) TakeBack(itemID string) state.Unsent {
	return guarded.Get(&s.state, func(l *locked) state.Unsent {
		if in := l.takeBackSide(itemID); in != nil {
			return state.Unsent{Prompts: []string{in.Text}}
		}
		return l.takeBack(itemID)
	})
}

func (l *locked) takeBack(itemID string) (unsent state.Unsent) {
	for {
		in := l.dequeue(func(in *Incoming) bool { return itemID == "" || in.itemID == itemID })
		if in == nil {
			return unsent
		}
		unsent.Prompts = append(unsent.Prompts, in.Text)
		unsent.Attachments = append(unsent.Attachments, in.Attachments...)
	}
}
