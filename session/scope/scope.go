// Package scope lists the changes that a person reviews: those of the last turn, of the session or of its
// worktree, what is uncommitted, and what differs from a branch.
package scope

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/dustin/go-humanize/english"

	"agentls/internal/base/problem"
	"agentls/internal/base/repo"
	"agentls/session/bound"
	"agentls/session/masks"
	"agentls/session/notice"
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/undo"
)

// Worktree is a session's.
type Worktree interface {
	// Missing tells that the session works in a worktree which does not exist now, or returns nil.
	Missing() error
	FileChanges(ctx context.Context, cwd string) ([]state.FileChange, error)
}

// Source is a session's files, as one client has them.
type Source struct {
	Journal undo.Journal
	Masks   masks.Masks
	// Worktree is nil for a session in the person's own folder.
	Worktree Worktree
}

// Changes are those of one scope.
type Changes struct {
	Scope state.Scope
	// Files are by path. Their patches are masked, and their whole texts are not.
	Files []state.FileChange
	// Remark tells what is left out, or why there are no files.
	Remark string
}

// Parse reads the word for a scope. Any word but the kinds' own names a branch.
func Parse(word string) state.Scope {
	switch kind := state.ScopeKind(strings.ToLower(word)); kind {
	case state.ScopeTurn, state.ScopeSession, state.ScopeUncommitted, state.ScopeWorktree:
		return state.Scope{Kind: kind}
	}
	return state.Scope{Kind: state.ScopeBranch, Branch: word}
}

// Describe returns words such as "the uncommitted changes".
func Describe(scope state.Scope) string {
	switch scope.Kind {
	case state.ScopeTurn:
		return "the last turn's changes"
	case state.ScopeUncommitted:
		return "the uncommitted changes"
	case state.ScopeBranch:
		return "the changes against " + scope.Branch
	}
	return fmt.Sprintf("the %s's changes", scope.Kind)
}

// Default returns the scope that holds the session's own work.
func (s Source) Default() state.Scope {
	if s.Worktree != nil {
		return state.Scope{Kind: state.ScopeWorktree}
	}
	return state.Scope{Kind: state.ScopeSession}
}

// ToReview returns the changes that a reviewer is given. A scope that is nil means the session's own work,
// or else what is uncommitted. No secret file has a diff: to read one takes an approval, even if it is masked.
func (s Source) ToReview(ctx context.Context, scope *state.Scope) (Changes, error) {
	changes, err := s.namedOrOwn(ctx, scope)
	rules := s.Masks.Rules()
	for i := range changes.Files {
		diff := &changes.Files[i].Diff
		if diff.Patch != "" && rules.Secrecy(s.Journal.Files.Resolve(diff.Path)) != policy.Public {
			withhold(diff)
		}
	}
	return changes, err
}

func (s Source) namedOrOwn(ctx context.Context, scope *state.Scope) (Changes, error) {
	if scope != nil {
		return s.Changes(ctx, *scope)
	}
	own, err := s.Changes(ctx, s.Default())
	if err != nil || len(own.Files) > 0 || s.Worktree != nil || !repo.IsTop(repo.Top(s.Journal.Files.Root())) {
		return own, err
	}
	return s.Changes(ctx, state.Scope{Kind: state.ScopeUncommitted})
}

// Changes lists a scope's.
func (s Source) Changes(ctx context.Context, scope state.Scope) (Changes, error) {
	if s.Worktree != nil {
		if missing := s.Worktree.Missing(); missing != nil { // Its files would look deleted.
			return Changes{Scope: scope, Remark: missing.Error()}, nil //nolint:nilerr // It is no failure.
		}
	}
	s.Masks.Rules = sync.OnceValue(s.Masks.Rules) // Each file is judged by them.
	files, leftOut, err := s.list(ctx, scope)
	if err != nil {
		return Changes{}, err
	}
	leftOut += max(0, len(files)-bound.Entries)
	changes := Changes{Scope: scope, Files: files[:min(len(files), bound.Entries)]}
	s.mask(changes.Files)
	switch {
	case leftOut > 0:
		changes.Remark = english.Plural(leftOut, "more file is", "more files are") + " left out."
	case len(files) == 0:
		changes.Remark = nothingIn(scope)
	}
	return changes, nil
}

func (s Source) list(ctx context.Context, scope state.Scope) (files []state.FileChange, leftOut int, err error) {
	switch scope.Kind {
	case state.ScopeTurn:
		files, err = s.Journal.LastTurnsChanges()
	case state.ScopeSession:
		files, err = s.Journal.Changes()
	case state.ScopeUncommitted, state.ScopeBranch:
		return s.sinceCommit(ctx, scope)
	case state.ScopeWorktree:
		if s.Worktree == nil {
			return nil, 0, problem.InvalidParams.Errorf("this session works in your own folder, and has no worktree")
		}
		files, err = s.Worktree.FileChanges(ctx, s.Journal.Files.Root())
	default:
		const format = "unknown scope %q; use turn, session, uncommitted, branch or worktree"
		err = problem.InvalidParams.Errorf(format, scope.Kind)
	}
	return files, 0, err
}

func nothingIn(scope state.Scope) string {
	switch scope.Kind {
	case state.ScopeUncommitted:
		return "Nothing is uncommitted."
	case state.ScopeBranch:
		return "Nothing has changed against " + scope.Branch + "."
	case state.ScopeWorktree:
		return "The worktree has no changes."
	case state.ScopeTurn:
		return "No changes are left of the last turn."
	}
	return "This session has edited no files."
}

// mask keeps secrets out of the patches, which are stored in notices and told to reviewers.
func (s Source) mask(files []state.FileChange) {
	if len(files) == 0 {
		return
	}
	rules, usual := s.Masks.Rules(), s.Masks.Masker()
	for i := range files {
		file := &files[i]
		path := s.Journal.Files.Resolve(file.Diff.Path)
		switch {
		case s.Masks.CheckShown(path, false) != nil:
			withhold(&file.Diff)
		case rules.Secrecy(path) != policy.Public:
			s.Masks.MaskerFor(path, file.Before) // Its earlier values may be nowhere else.
			file.Diff.Patch = s.Masks.MaskerFor(path, file.After).Mask(file.Diff.Patch)
		default:
			file.Diff.Patch = usual.Mask(file.Diff.Patch)
		}
	}
}

func withhold(diff *state.Diff) {
	diff.Patch, diff.Cut = "", true
	diff.AddRemark("not shown: it may hold secrets")
}

// Notice shows the changes in the transcript.
func (c Changes) Notice() state.Item {
	return notice.Diffs(undo.Diffs(c.Files), c.Remark, func(masked string) string { return masked })
}
