package session

import (
	"cmp"
	"slices"

	"agentls/internal/base/problem"
	"agentls/session/state"
)

// enqueue starts a turn for the prompt, or has it wait for the one that runs.
func (s *Session) enqueue(p *prompt) error {
	if len(s.queue) >= maxQueuedPrompts {
		return problem.Busy.Errorf("%d prompts are queued already; wait for the turn, or cancel it", len(s.queue))
	}
	size := p.size()
	for _, waiting := range s.queue {
		size += waiting.size()
	}
	if size > maxQueuedBytes {
		return problem.Busy.Errorf("the queued prompts would be over %d MiB; wait for the turn, or cancel it", maxQueuedBytes>>20)
	}
	queued := state.Item{
		ID: p.itemID, Kind: state.ItemUser, Text: p.Text, Status: state.ItemPending,
		Delivery: cmp.Or(p.Delivery, state.DeliveryQueue), Attachments: p.Attachments,
	}
	if err := s.accept(p, queued); err != nil {
		return err
	}
	if s.turn == nil {
		s.beginTurn(p)
	} else {
		s.queue = append(s.queue, p)
		s.put(queued)
	}
	return nil
}

// dequeue takes the prompt at this index out of the queue and the transcript.
func (s *Session) dequeue(i int) *prompt {
	p := s.queue[i]
	s.queue = slices.Delete(s.queue, i, i+1)
	s.remove(p.itemID)
	return p
}

func (s *Session) dequeueSteering(turn *Turn) *prompt {
	i := slices.IndexFunc(s.queue, func(p *prompt) bool { return p.Delivery == state.DeliverySteer })
	if i < 0 || turn.cancelled {
		return nil
	}
	p := s.dequeue(i)
	s.showPrompt(p)
	return p
}

// returnQueue hands the prompts that will not run back to the composer. After a crash only their items are left of them.
func (s *Session) returnQueue() {
	s.queue = nil
	var unsent state.Unsent
	for _, item := range slices.Clone(s.view.Items) {
		if item.Queued() {
			unsent.Prompts = append(unsent.Prompts, item.Text)
			unsent.Attachments = append(unsent.Attachments, item.Attachments...)
			s.remove(item.ID)
		}
	}
	s.handBack(unsent)
}

// Cancel ends the turn and the user's commands, and returns the queued prompts and the notes on its approvals.
func (s *Session) Cancel() state.Unsent {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, cancel := range s.commands {
		cancel()
	}
	var notes []string
	if s.turn != nil {
		s.turn.cancelled = true
		s.turn.cancel()
		notes = s.openNotes()
		for _, a := range s.approvals {
			a.noteReturned = true
		}
		s.denyApprovals()
	}
	unsent := s.takeBack("")
	unsent.Prompts = append(notes, unsent.Prompts...)
	return unsent
}

// TakeBack returns one queued prompt, or all if none is named.
func (s *Session) TakeBack(itemID string) state.Unsent {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.takeBack(itemID)
}

func (s *Session) takeBack(itemID string) (unsent state.Unsent) {
	for {
		i := slices.IndexFunc(s.queue, func(p *prompt) bool { return itemID == "" || p.itemID == itemID })
		if i < 0 {
			return unsent
		}
		p := s.dequeue(i)
		unsent.Prompts, unsent.Attachments = append(unsent.Prompts, p.Text), append(unsent.Attachments, p.Attachments...)
	}
}
