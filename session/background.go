package session

import (
	"fmt"
	"slices"

	"agentls/session/notice"
	"agentls/session/state"
)

// startBackground gives a task to a new session, and returns the notice of that. It takes the lock.
func (s *Session) startBackground(p *prompt, task string) (string, error) {
	child, err := s.sibling(p.client, s.offspringOf(p), s.survey(p.client, Chosen{}).Settings.Worktree.Background)
	if err != nil {
		return "", err
	}
	defer child.Release()
	first := &prompt{
		Prompt: Prompt{Text: task, Attachments: p.Attachments, MessageID: p.MessageID, Force: true},
		itemID: newID(), client: p.client, aim: aim{window: p.window, terminal: p.terminal},
	}
	_, resent, err := child.admit(first)
	if err == nil && !resent {
		child.locked(func() { err = child.enqueue(first) })
	}
	if err != nil {
		return "", err
	}
	s.users.Add(1)
	child.users.Add(1)
	s.work.Go(func() {
		defer s.Release()
		defer child.Release()
		s.contain(func() { s.watchBackground(child) })
	})
	return fmt.Sprintf("Started in the background as session %s: %s", child.id, headline(task)), nil
}

// sibling starts a session with this one's folder and choices, unless the id is taken. The caller must release it. It takes the lock.
func (s *Session) sibling(client *Client, id string, inWorktree bool) (*Session, error) {
	if s.manager.has(id) {
		return s.manager.Acquire(id)
	}
	s.mu.Lock()
	chosen := s.chosen
	s.mu.Unlock()
	if inWorktree {
		return s.manager.createInWorktree(client, id, s.origin, chosen)
	}
	return s.manager.createIn(id, s.origin, chosen)
}

// watchBackground tells s whenever the other session needs an answer, and when its work ends.
func (s *Session) watchBackground(child *Session) {
	woken := make(chan struct{}, 1)
	defer s.manager.Watch(func() {
		select {
		case woken <- struct{}{}:
		default:
		}
	})()
	for told := ""; ; {
		news, key, ended := child.news()
		if news != "" && key != told {
			told = key
			s.tell(notice.Link(fmt.Sprintf("In the background, %s; /sessions %s goes there", news, child.id), child.id))
		}
		if ended {
			return
		}
		select {
		case <-woken:
		case <-s.ctx.Done():
			return
		}
	}
}

// tell adds a notice, after that of a prompt which is being taken. It takes the lock.
func (s *Session) tell(item state.Item) {
	s.sending.Lock()
	defer s.sending.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.add(item)
}

// news tells how a background session stands, with a key that differs for each piece of news. It takes the lock.
func (s *Session) news() (news, key string, ended bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	title := "“" + s.view.Session.Title + "”"
	if len(s.view.Approvals) > 0 {
		return title + " needs your answer", s.view.Approvals[0].ID, false
	}
	if s.view.Session.Status != state.SessionIdle {
		return "", "", false
	}
	for _, item := range slices.Backward(s.view.Items) {
		if item.Kind == state.ItemNotice && item.Status != state.ItemDone {
			return title + " has stopped: " + headline(item.Text), item.ID, true
		}
	}
	if s.origin != s.cwd {
		return title + " is done, in a worktree", s.id, true
	}
	return title + " is done", s.id, true
}
