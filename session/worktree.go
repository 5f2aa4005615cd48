package session

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentls/internal/base/environ"
	"agentls/internal/base/problem"
	"agentls/session/state"
	"agentls/session/worktree"
)

// CreateInWorktree starts a session that works on a copy of a folder, which its first turn makes.
// Settings, trust and saved rules stay the folder's. The caller must release it.
func (m *Manager) CreateInWorktree(client *Client, cwd string, chosen Chosen) (*Session, error) {
	return m.createInWorktree(client, newID(), cwd, chosen)
}

func (m *Manager) createInWorktree(client *Client, id, cwd string, chosen Chosen) (*Session, error) {
	origin, err := realFolder(cwd)
	if err != nil {
		return nil, err
	}
	record := Record{Session: state.Session{ID: id, Origin: origin}, Chosen: chosen}
	record.Worktree, record.Session.Cwd, err = worktree.Plan(context.Background(), client.Env, origin, record.Session.ID)
	if err != nil {
		return nil, err
	}
	return m.create(record)
}

func (s *Session) git(env environ.Env) worktree.Git { return worktree.Git{Tree: s.worktree, Env: env} }

// lacksFolder reports whether the session's worktree is yet to be made, or has been removed.
func (s *Session) lacksFolder() bool { return s.worktree.Dir != "" && !s.worktree.Exists() }

var errNoWorktree = problem.InvalidParams.Errorf("this session has no worktree now, and so no changes; its next prompt makes one, and /recover has what an earlier one held")

// makeWorktree gives a session that lacks its worktree one, and says so. It takes the lock.
func (s *Session) makeWorktree(ctx context.Context, env environ.Env, turnID string) error {
	s.making.Lock()
	defer s.making.Unlock()
	if !s.lacksFolder() {
		return nil
	}
	if err := s.git(env).Make(ctx); err != nil {
		return fmt.Errorf("cannot make a worktree of %s: %w", s.worktree.Checkout, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.notice(turnID, state.ItemDone, "Working in a worktree, "+s.cwd)
	return os.MkdirAll(s.cwd, 0o750) // Git leaves out a folder without files.
}

// announceResult tells, as a turn ends, that there is something to apply.
func (t *Turn) announceResult(ctx context.Context) {
	switch result, _ := t.session.git(t.Env).Result(ctx); { // /worktree says why it cannot be read.
	case len(result.Files) == 0 && len(result.Ignored) > 0:
		t.NoticeOnce("ignored", "The worktree has nothing to apply."+describeRest(result, t.session.worktree.Dir))
	case len(result.Files) > 0:
		t.Notice(fmt.Sprintf("The worktree of session %s has changes in %s; /worktree applies or discards them",
			t.session.id, english.Plural(len(result.Files), "file", "")))
	}
}

// dropWorktree removes the worktree of a session that is to be deleted, unless work would be lost. It takes the lock.
func (s *Session) dropWorktree(client *Client) error {
	if !s.worktree.Exists() {
		return nil
	}
	wait, err := s.startChore(client, "delete the worktree of", func(ctx context.Context, t *Turn) (outcome, error) {
		result, err := s.git(client.Env).Result(ctx)
		if err != nil {
			return outcome{}, s.unreadableWorktree(err)
		}
		if len(result.Files)+len(result.Repositories) == 0 && len(result.Ignored) > 0 {
			return outcome{}, problem.Failed.Errorf("session %s has files in %s that git ignores (%s); take what you need, and send it /worktree discard first",
				s.id, s.worktree.Dir, strings.Join(firstOf(result.Ignored, 5), ", "))
		}
		if !result.Empty() {
			return outcome{}, problem.Failed.Errorf(
				"session %s has work in %s that is not applied; send it /worktree apply or /worktree discard first", s.id, s.worktree.Dir)
		}
		return outcome{}, t.removeWorktree(ctx)
	})
	if err != nil {
		return err
	}
	return wait()
}

func (s *Session) unreadableWorktree(err error) error {
	return fmt.Errorf("cannot tell what the worktree holds: %w; save what you need from %s, and delete that folder", err, s.worktree.Dir)
}

// stopJobs takes the lock.
func (t *Turn) stopJobs() {
	var jobs []*Job
	t.update(func(s *Session) { jobs = s.runningJobs() })
	for _, job := range jobs {
		job.Stop()
	}
}

// removeWorktree first ends what works there. It takes the lock.
func (t *Turn) removeWorktree(ctx context.Context) error {
	s := t.session
	t.stopJobs()
	g := s.survey(t.prompt.client, Chosen{})
	if resident, hosted := g.resident(); hosted {
		resident.Restart(g.Config)
	}
	return s.git(t.prompt.client.Env).Remove(context.WithoutCancel(ctx))
}
