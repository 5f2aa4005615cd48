package attempts

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"agentls/internal/base/problem"
	"agentls/session/tasks"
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
		if a.Session != nil {
			recordKey.Change(a, func(r *record) { r.CalledOff = true })
		}
	}
	for _, a := range all {
		if a.working() {
			a.Abandon()
			stopped = append(stopped, a.name)
		}
	}
	return stopped, d.untilIdle(ctx, all...)
}

// Check has the project's check run again in those of some attempts that are at rest, and returns their names.
func (d Desk) Check(unattended bool, members ...Member) (checking []string, _ error) {
	all, release, err := d.open(members...)
	if err != nil {
		return nil, err
	}
	defer release()
	for _, a := range all {
		if a.Session == nil || a.working() || !a.Worktree(d.Client).Exists() {
			continue
		}
		tasks.InSet.Mark(a)
		if _, err := d.Send(a.ID(), CheckCommand, unattended); err != nil {
			return checking, err
		}
		checking = append(checking, a.name)
	}
	return checking, nil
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
