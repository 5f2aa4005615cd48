package session

import (
	"cmp"
	"context"
	"errors"

	"agentls/internal/base/cut"
	"agentls/internal/base/guarded"
	"agentls/internal/base/random"
	"agentls/session/attempts"
	"agentls/session/client"
	"agentls/session/config"
	"agentls/session/history"
	"agentls/session/state"
	"agentls/session/worktree"
)

// Create starts a session in a folder. The caller must release it.
func (m *Manager) Create(cwd string, chosen config.Chosen) (*Session, error) {
	return m.createIn(random.ID(), cwd, chosen)
}

// CreateInWorktree starts a session that works on a copy of a folder, which its first turn makes.
// Settings, trust and saved rules stay the folder's. The caller must release it.
func (m *Manager) CreateInWorktree(c *client.Client, cwd string, chosen config.Chosen) (*Session, error) {
	return m.createInWorktree(c, random.ID(), cwd, chosen)
}

// Sibling starts a session with this one's folder and choices, or returns the one that has the id already.
// The caller must release it.
func (s *Session) Sibling(c *client.Client, id string, inWorktree bool) (*Session, error) {
	m := s.manager
	if m.has(id) {
		return m.Acquire(id)
	}
	chosen := s.chosen()
	if attempts.Is(s) && chosen.Mode == state.ModeEdit { // /try has chosen that, for the attempt alone.
		chosen.Mode = ""
		if starter, err := m.Acquire(s.Info().StartedBy); err == nil { // It may have been deleted.
			chosen.Mode = starter.chosen().Mode
			starter.Release()
		}
	}
	if inWorktree {
		return m.createInWorktree(c, id, s.origin, chosen)
	}
	return m.createIn(id, s.origin, chosen)
}

func (s *Session) chosen() config.Chosen {
	return guarded.Get(&s.state, func(l *locked) config.Chosen { return l.record.Chosen })
}

// has reports whether a session is stored. A store that fails is reported by whatever saves next.
func (m *Manager) has(id string) bool {
	_, err := m.store.Load(id)
	return err == nil
}

func (m *Manager) createIn(id, cwd string, chosen config.Chosen) (*Session, error) {
	cwd, err := config.RealFolder(cwd)
	if err != nil {
		return nil, err
	}
	return m.create(Record{Session: state.Session{ID: id, Cwd: cwd}, Chosen: chosen})
}

func (m *Manager) createInWorktree(c *client.Client, id, cwd string, chosen config.Chosen) (*Session, error) {
	origin, err := config.RealFolder(cwd)
	if err != nil {
		return nil, err
	}
	tree, cwd, err := worktree.Plan(context.Background(), c.Env, origin, id)
	if err != nil {
		return nil, err
	}
	return m.create(Record{Session: state.Session{ID: id, Cwd: cwd, Origin: origin}, Chosen: chosen, Worktree: tree})
}

func (m *Manager) create(record Record) (*Session, error) {
	if err := record.Chosen.Check(); err != nil {
		return nil, err
	}
	record.Session.Status = state.SessionIdle
	record.Session.CreatedAt = now()
	record.Session.UpdatedAt = record.Session.CreatedAt
	if err := m.store.Save(Batch{Record: record}); err != nil {
		return nil, err
	}
	return m.Acquire(record.Session.ID)
}

// Import opens a conversation that a hosted agent has had elsewhere as a new session, and returns that one's id.
func (s *Session) Import(c *client.Client, agent HostedAgent, cfg config.Config, theirID string) (string, error) {
	name := cfg.Settings.Agent
	imported, err := s.manager.create(Record{
		Session: state.Session{ID: random.ID(), Cwd: s.origin},
		Chosen:  config.Chosen{Agent: name},
		Link:    config.Link{Agent: name, ID: theirID},
	})
	if err != nil {
		return "", err
	}
	defer imported.Release()
	cfg.Session = agentSession{imported, name}
	items, err := agent.Recall(s.ctx, cfg)
	if err != nil {
		return "", errors.Join(err, imported.Delete(c))
	}
	return imported.id, imported.state.Try(func(l *locked) error { return l.fill(items) })
}

// fill gives an empty session a past that its agent knows already.
func (l *locked) fill(items []state.Item) error {
	turnID := random.ID()
	for _, item := range items {
		switch item.Kind {
		case state.ItemUser:
			turnID = random.ID()
			l.history.Add(turnID, history.Message{Role: history.RoleUser, Text: item.Text})
			title := cmp.Or(l.view.Session.Title, cut.Headline(item.Text), "Attachments")
			l.describe(func(info *state.Session) { info.Title = title })
		case state.ItemAssistant:
			l.history.Add(turnID, history.Message{Role: history.RoleAssistant, Text: item.Text})
		}
		item.TurnID = turnID
		l.add(item)
	}
	l.record.Link.Head = l.history.Head()
	return l.save()
}
