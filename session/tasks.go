package session

import (
	"cmp"
	"context"

	"agentls/internal/base/bug"
	"agentls/internal/base/guarded"
	"agentls/internal/base/redact"
	"agentls/session/client"
	"agentls/session/config"
	"agentls/session/state"
	"agentls/session/stored"
	"agentls/session/tasks"
)

// Peek returns a session's row, whose state is "done" if it is no task, and its values. It opens no session.
func (m *Manager) Peek(id string) (state.Task, stored.Values, error) {
	if s := m.find(id); s != nil {
		if task, open := m.Tasks.Find(id); open {
			return task, s.Stored(), nil
		}
	}
	record, err := m.store.Load(id)
	return tasks.Record{Session: record.Session, Values: record.Values}.Row(), record.Values, err
}

// StartedBy makes the session another's task. Call it before the first prompt.
func (s *Session) StartedBy(parentID string, start tasks.Start) {
	s.state.With(func(l *locked) {
		if l.view.Session.StartedBy == "" { // A prompt that is sent again finds its task started.
			l.describe(func(info *state.Session) { info.StartedBy = parentID })
			start.Begin(taskConversation{l})
		}
	})
}

// Abandon cancels the session's work for a person who is elsewhere. What was queued goes to its own composer.
func (s *Session) Abandon() {
	unsent := s.Cancel()
	s.state.With(func(l *locked) {
		l.handBack(unsent)
		l.task.Seen()
	})
}

// taskManager implements tasks.Manager.
type taskManager struct{ *Manager }

func (m taskManager) With(id string, use func(tasks.Session)) error {
	s, err := m.Acquire(id)
	if err != nil {
		return err
	}
	defer s.Release()
	use(taskSession{s})
	return nil
}

func (m taskManager) Go(work func(context.Context)) {
	m.open.With(func(open *openSessions) {
		if *open == nil {
			return
		}
		m.activity.add(1)
		m.activity.goroutines.Go(func() {
			defer m.activity.add(-1)
			_ = bug.Contain("the news of a task", func() { work(m.activity.ctx) }) // The log has it.
		})
	})
}

func (m taskManager) Notifier(c *client.Client, event state.TaskEvent) tasks.Notifier {
	folder, _ := m.Folder(event.Folder) // One that is gone fails the command.
	folder.Origin = cmp.Or(folder.Origin, event.Folder)
	cfg, _, _ := folder.Load(c.Env) // Broken settings have failed the turn, and name no command.
	mask := func(text string) string {
		s, err := m.Acquire(event.SessionID)
		if err != nil { // An external agent has no session.
			return redact.Mask(text, cfg.Secrets())
		}
		defer s.Release()
		return s.Mask(c)(text)
	}
	return tasks.Notifier{Runner: m.runner, Config: cfg, PolicyDir: m.policyDir, Mask: mask}
}

// taskSession implements tasks.Session.
type taskSession struct{ *Session }

func (t taskSession) Tell(notice state.Item, note string) error {
	return t.state.Try(func(l *locked) error {
		if l.unsaved.retired {
			return errClosing
		}
		l.add(notice)
		if note != "" {
			l.note(note)
		}
		l.touchedAt = now()
		return l.save()
	})
}

func (t taskSession) StopServing() {
	for _, job := range t.jobs.Running() {
		job.Stop()
	}
	sender := guarded.Get(&t.state, func(l *locked) *client.Client { return l.task.Sender() })
	if sender != nil && len(t.Info().Ports) > 0 {
		next := t.NextTurn(sender, config.Chosen{})
		if agent, hosted := next.HostedAgent(); hosted {
			agent.Restart(next.Config)
		}
	}
	t.state.With(func(l *locked) { l.task.LetGo() })
}

// taskConversation implements tasks.Conversation.
type taskConversation struct{ *locked }

func (t taskConversation) View() *state.Snapshot { return &t.view }

func (t taskConversation) Stored() stored.Values { return t.record.Values }

func (t taskConversation) ChangeStored(change func(stored.Values) stored.Values) {
	t.record.Values = change(t.record.Values)
	t.saveSoon()
}

func (t taskConversation) Viewers() (viewers []*client.Client) {
	for u := range t.subscribers {
		if !u.client.FromAgent {
			viewers = append(viewers, u.client)
		}
	}
	return viewers
}

func (t taskConversation) Jobs() (jobs []tasks.Job) {
	for _, job := range t.session.jobs.Running() {
		jobs = append(jobs, tasks.Job{ID: job.ID, Line: job.Line, Unconfined: job.Unconfined})
	}
	return jobs
}

func (t taskConversation) Hold() (release func()) {
	held, release := context.WithCancel(t.session.ctx)
	t.session.Go(func(context.Context) error {
		<-held.Done()
		return nil
	})
	return release
}

func (t taskConversation) Operating() bool { return t.running != nil && t.running.turn == nil }
