package attempts

import (
	"context"
	"errors"
	"slices"

	"agentls/internal/base/problem"
	"agentls/session/client"
	"agentls/session/state"
	"agentls/session/stored"
	"agentls/session/worktree"
)

// Session is an attempt's, or the one that started it.
type Session interface {
	Holder
	Info() state.Session
	Snapshot() state.Snapshot
	Worktree(*client.Client) worktree.Work
	// Abandon cancels its work.
	Abandon()
	Respond(approvalID string, answer state.Answer) error
	Note(text string)
	Notify(notice state.Item)
}

// Desk is one client's way to the sessions of a set.
type Desk struct {
	Client *client.Client
	// Acquire opens a session until release.
	Acquire func(id string) (_ Session, release func(), _ error)
	// Until returns once a condition on the sessions' work holds.
	Until func(ctx context.Context, holds func() bool) error
	// Send gives an open session a slash command, and returns the id of the item that will answer it.
	Send func(sessionID, command string, unattended bool) (itemID string, _ error)
	// Peek returns a session's row in the view of all tasks, and its values, without opening it.
	Peek func(sessionID string) (state.Task, stored.Values, error)
}

// attempt is an open one.
type attempt struct {
	Session
	name string
}

// open opens the attempts of a set, until release. One that was deleted has no session.
func (d Desk) open(members ...Member) (all []attempt, release func(), _ error) {
	var releases []func()
	release = func() {
		for _, each := range releases {
			each()
		}
	}
	for _, member := range members {
		session, done, err := d.Acquire(member.SessionID)
		switch {
		case err == nil:
			releases = append(releases, done)
		case !problem.Is(err, problem.SessionNotFound):
			release()
			return nil, nil, err
		}
		all = append(all, attempt{session, member.Name})
	}
	return all, release, nil
}

func (a attempt) working() bool { return a.Session != nil && a.Info().Working() }

func (d Desk) untilIdle(ctx context.Context, all ...attempt) error {
	return d.Until(ctx, func() bool { return !slices.ContainsFunc(all, attempt.working) })
}

// Wait returns once no attempt of a set works. Meanwhile ended, unless it is nil, gets a line on each that has ended.
func (d Desk) Wait(ctx context.Context, set Set, ended func(line string)) error {
	all, release, err := d.open(set.Members...)
	if err != nil {
		return err
	}
	defer release()
	told := map[string]bool{}
	return d.Until(ctx, func() bool {
		over := true
		for i, a := range all {
			if a.working() {
				over = false
			} else if ended != nil && a.Session != nil && !told[a.name] {
				told[a.name] = true
				if row, err := d.row(ctx, set.Members[i], false); err == nil { // The table meets the same error.
					ended(headline(row))
				}
			}
		}
		return over
	})
}

// CalledOff reports whether the person has ended every attempt of a set themselves, and so needs no report.
func (d Desk) CalledOff(set Set) bool {
	return !slices.ContainsFunc(set.Members, func(member Member) bool {
		_, values, err := d.Peek(member.SessionID)
		r := recordKey.In(values)
		return err == nil && !r.CalledOff && r.Attempt.Fate == ""
	})
}

// command has an attempt run a slash command that asks nothing, and returns its notice.
func (d Desk) command(ctx context.Context, a attempt, command string) (state.Item, error) {
	itemID, err := d.Send(a.ID(), command, true)
	if err == nil {
		err = d.untilIdle(ctx, a)
	}
	if err != nil {
		return state.Item{}, err
	}
	return a.answer(itemID)
}

// answer returns the notice of a command that has ended, or its failure.
func (a attempt) answer(itemID string) (state.Item, error) {
	now := a.Snapshot()
	i := now.ItemIndex(itemID)
	switch {
	case i < 0:
		return state.Item{}, problem.Failed.Errorf("see session %s for what became of it", a.ID())
	case now.Items[i].Status != state.ItemDone:
		return state.Item{}, errors.New(now.Items[i].Text)
	}
	return now.Items[i], nil
}
