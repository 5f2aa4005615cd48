package attempts

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"agentls/internal/base/problem"
	"agentls/session/state"
)

// Find returns the attempt that the person means by a number or a name.
func (set Set) Find(which string) (Member, error) {
	for i, member := range set.Members {
		if which == strconv.Itoa(i+1) || strings.EqualFold(which, member.Name) {
			return member, nil
		}
	}
	var known []string
	for i, member := range set.Members {
		known = append(known, fmt.Sprintf("%d for %s", i+1, member.Name))
	}
	return Member{}, problem.InvalidParams.Errorf("say which attempt: %s", strings.Join(known, ", "))
}

// Pick is Find, and returns all if none is named.
func (set Set) Pick(which string) ([]Member, error) {
	if which == "" {
		return set.Members, nil
	}
	member, err := set.Find(which)
	return []Member{member}, err
}

// Stop ends the work of some attempts, waits for that, and returns the names of those that worked.
func (d Desk) Stop(ctx context.Context, members ...Member) (stopped []string, _ error) {
	all, release, err := d.open(members...)
	if err != nil {
		return nil, err
	}
	defer release()
	for _, a := range all {
		if a.working() {
			a.Abandon()
			stopped = append(stopped, a.name)
		}
	}
	return stopped, d.untilIdle(ctx, all...)
}

// Remaining returns those of some attempts that still work or have a worktree.
func (d Desk) Remaining(members ...Member) (remaining []Member, _ error) {
	all, release, err := d.open(members...)
	if err != nil {
		return nil, err
	}
	defer release()
	for i, a := range all {
		if a.working() || a.Session != nil && a.Worktree(d.Client).Exists() {
			remaining = append(remaining, members[i])
		}
	}
	return remaining, nil
}

// Discard stops some attempts and removes their worktrees, as /worktree discard does. It tells what it has done.
func (d Desk) Discard(ctx context.Context, members ...Member) (string, error) {
	all, release, err := d.open(members...)
	if err != nil {
		return "", err
	}
	defer release()
	if _, err := d.Stop(ctx, members...); err != nil {
		return "", err
	}
	var names, remarks []string
	var failures []error
	for _, a := range all {
		if a.Session == nil || !a.Worktree(d.Client).Exists() {
			continue
		}
		shown, err := d.command(ctx, a, "/worktree discard")
		if err != nil {
			failures = append(failures, fmt.Errorf("%s was not discarded: %w", a.name, err))
			continue
		}
		names = append(names, a.name)
		if _, remark, found := strings.Cut(shown.Text, "\n"); found { // It names what /recover could not keep.
			remarks = append(remarks, "\n"+a.name+": "+remark)
		}
	}
	if len(names) == 0 {
		return "There was nothing to discard", errors.Join(failures...)
	}
	text := "Discarded " + strings.Join(names, ", ") + "; /recover has the files" + strings.Join(remarks, "")
	return text, errors.Join(failures...)
}

// Ask puts a question to the person.
type Ask func(ctx context.Context, question state.Approval) (state.Answer, error)

// Land has an attempt apply its worktree, and returns the notice of that. What it asks meanwhile is asked with ask
// too, which is nil if nobody attends.
func (d Desk) Land(ctx context.Context, member Member, ask Ask) (state.Item, error) {
	all, release, err := d.open(member)
	if err != nil {
		return state.Item{}, err
	}
	defer release()
	a := all[0]
	switch {
	case a.working():
		return state.Item{}, problem.Busy.Errorf("%s is still at work; wait for it, or /try stop it", a.name)
	case a.Session == nil || !a.Worktree(d.Client).Exists():
		return state.Item{}, problem.InvalidParams.Errorf("%s has nothing to land; /try shows how each stands", a.name)
	}
	itemID, err := d.Send(a.ID(), "/worktree apply", ask == nil)
	for err == nil && a.working() {
		var waiting []state.Approval
		err = d.until(ctx, func() bool {
			waiting = a.Snapshot().Approvals
			return len(waiting) > 0 || !a.working()
		})
		if len(waiting) > 0 && ask != nil {
			d.relay(ctx, a, waiting[0], ask)
		}
	}
	if err != nil {
		return state.Item{}, problem.Failed.Errorf("%v; session %s tells how far the landing got", err, a.ID())
	}
	shown, err := a.answer(itemID)
	shown.Text = strings.Replace(shown.Text, "/undo takes", "/undo in session "+a.ID()+" takes", 1)
	return shown, err
}

// relay asks an attempt's question where the person is, until it is answered there or in the attempt's session.
func (d Desk) relay(ctx context.Context, a attempt, question state.Approval, ask Ask) {
	ctx, answered := context.WithCancel(ctx)
	defer answered()
	go func() {
		defer answered()
		_ = d.until(ctx, func() bool {
			return !slices.ContainsFunc(a.Snapshot().Approvals, func(open state.Approval) bool {
				return open.ID == question.ID
			})
		})
	}()
	answer, err := ask(ctx, question)
	if err != nil {
		answer = state.Answer{OptionID: state.OptionDeny}
	}
	_ = a.Respond(question.ID, answer) // Only the first answer counts.
}
