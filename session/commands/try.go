package commands

import (
	"context"
	"slices"
	"strings"

	"agentls/internal/base/problem"
	"agentls/session"
	"agentls/session/attempts"
	"agentls/session/client"
	"agentls/session/notice"
	"agentls/session/state"
	"agentls/session/worktree"
)

// attemptAction is a form of /try that acts on a set. The call's argument says on which of its attempts.
type attemptAction func(call, *session.Incoming, attempts.Set) (state.Sent, error)

func try(c call, in *session.Incoming) (state.Sent, error) {
	name, which, _ := strings.Cut(strings.Join(strings.Fields(c.argument), " "), " ")
	action, acts := map[string]attemptAction{
		"": showAttempts, "diff": diffAttempt, "check": checkAttempts,
		"land": landAttempt, "stop": stopAttempts, "discard": discardAttempts,
	}[strings.ToLower(name)]
	if !acts {
		return startAttempts(c, in)
	}
	set, found := attempts.Of(c.session)
	if !found {
		return state.Sent{}, problem.InvalidParams.Errorf(
			"this session has no attempts; start some as in /try claude,codex,native fix the failing test")
	}
	c.argument = which
	return action(c, in, set)
}

// desk returns the client's way to attempts.
func (c call) desk() attempts.Desk {
	return attempts.Desk{
		Client: c.client, Until: c.manager.Until, Peek: c.manager.Peek,
		Acquire: func(id string) (attempts.Session, func(), error) {
			s, err := c.manager.Acquire(id)
			return s, s.Release, err
		},
		Send: func(id, command string, unattended bool) (string, error) {
			s, err := c.manager.Acquire(id)
			if err != nil {
				return "", err
			}
			defer s.Release()
			prompt := session.Prompt{Text: command, Force: true, Unattended: unattended}
			sent, err := New(c.manager).Send(s, c.client, prompt)
			return sent.ItemID, err
		},
	}
}

// Attempts returns the set that a session has started or belongs to, the check that judges it, and its rows.
func (cs Commands) Attempts(
	ctx context.Context, s *session.Session, by *client.Client,
) (set attempts.Set, check string, rows []state.Task, err error) {
	c := call{ctx: ctx, session: s, manager: cs.manager, client: by}
	set, _ = attempts.Of(s)
	rows, err = c.desk().List(ctx, set, false)
	if slices.ContainsFunc(rows, func(row state.Task) bool { return row.State == state.TaskRunning }) {
		cs.manager.Tasks.Tick()
	}
	return set, checkOf(c), rows, err
}

// checkOf returns try.check. Broken settings have none, and each turn says why.
func checkOf(c call) string {
	cfg, _, _ := c.session.Folder().Load(c.client.Env)
	return strings.TrimSpace(cfg.Settings.Try.Check)
}

func showAttempts(c call, in *session.Incoming, set attempts.Set) (state.Sent, error) {
	rows, err := c.desk().List(c.ctx, set, true)
	if err != nil {
		return state.Sent{}, err
	}
	return in.Conclude(outcome{Notice: attemptsTable(c, set, rows, in.Unattended), View: attemptsView})
}

func diffAttempt(c call, in *session.Incoming, set attempts.Set) (state.Sent, error) {
	member, err := set.Find(c.argument)
	if err != nil {
		return state.Sent{}, err
	}
	child, err := c.manager.Acquire(member.SessionID)
	if err != nil {
		return state.Sent{}, err
	}
	defer child.Release()
	shown, err := WorktreeDiff(c.ctx, child, c.client)
	if err != nil {
		return state.Sent{}, err
	}
	return in.Conclude(outcome{Notice: shown})
}

// WorktreeDiff is /worktree diff without an operation, so it also shows an attempt that still works.
func WorktreeDiff(ctx context.Context, s *session.Session, by *client.Client) (state.Item, error) {
	work := s.Worktree(by)
	return worktree.Review{Work: work, Files: work.Open(s.Info().Cwd), Mask: s.Mask(by)}.Show(ctx)
}

func checkAttempts(c call, in *session.Incoming, set attempts.Set) (state.Sent, error) {
	members, err := set.Pick(c.argument)
	switch {
	case err != nil:
		return state.Sent{}, err
	case checkOf(c) == "":
		return state.Sent{}, problem.InvalidParams.Errorf("%s", attempts.NoCheck)
	case attempts.Is(c.session) && c.argument != "" && members[0].SessionID != c.session.ID():
		return state.Sent{}, problem.InvalidParams.Errorf("this checks only itself; ask session %s", set.Parent)
	case attempts.Is(c.session):
		if err := c.session.Worktree(c.client).Missing(); err != nil {
			return state.Sent{}, err
		}
		in.Text = attempts.CheckCommand
		return giveToAgent(c, in)
	}
	checking, err := c.desk().Check(in.Unattended, members...)
	if err != nil {
		return state.Sent{}, err
	}
	if len(checking) == 0 {
		return in.Conclude(say("There is nothing to check. An attempt that still works is checked when it ends."))
	}
	c.session.Notify(notice.Text("Checking " + strings.Join(checking, ", ")))
	return followAttempts(c, in, set)
}

func stopAttempts(c call, in *session.Incoming, set attempts.Set) (state.Sent, error) {
	members, err := set.Pick(c.argument)
	if err != nil {
		return state.Sent{}, err
	}
	stopped, err := c.desk().Stop(c.ctx, members...)
	switch {
	case err != nil:
		return state.Sent{}, err
	case len(stopped) == 0:
		return in.Conclude(say("No attempt was running"))
	}
	return in.Conclude(say("Stopped " + strings.Join(stopped, ", ") + "; the worktrees stay"))
}

func discardAttempts(c call, in *session.Incoming, set attempts.Set) (state.Sent, error) {
	members, err := set.Pick(c.argument)
	if err != nil {
		return state.Sent{}, err
	}
	if attempts.Is(c.session) { // It may be among them, and takes one command at a time.
		c.session.Go(func(ctx context.Context) error {
			text, err := c.desk().Discard(ctx, members...)
			if err == nil {
				c.session.Notify(notice.Text(text))
			}
			return err
		})
		return in.Conclude(outcome{})
	}
	text, err := c.desk().Discard(c.ctx, members...)
	if err != nil {
		return state.Sent{}, err
	}
	return in.Conclude(say(text))
}
