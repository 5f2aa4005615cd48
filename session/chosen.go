package session

// Configure changes the session's choices. A mode counts at once, and the rest from the next turn.
func (s *Session) Configure(client *Client, change Chosen) error {
	if err := change.Check(); err != nil {
		return err
	}
	g := s.survey(client, change)
	if g.err != nil && (change.Agent != "" || change.Model != "") {
		return g.err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.chosen = change.Over(s.chosen)
	if s.turn != nil {
		g.Mode = s.view.Session.Mode
	}
	s.adopt(g)
	s.rejudge()
	s.saveSoon()
	return s.save()
}
