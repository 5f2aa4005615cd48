package tools

import (
	"bytes"
	"context"
	"os/exec"
	"regexp/syntax"
	"strings"

	"agentls/internal/base/environ"
	"agentls/session/workspace"
)

// ownFiles is how many files a search reads by itself. Small trees and common patterns are done by then.
const ownFiles = 1000

// sieve has ripgrep, where it is installed, tell which files of a large tree are worth
// reading. The walk, the rules and the matching stay ours, so results do not depend on it.
type sieve struct {
	scope   *scope
	pattern string
	env     environ.Env
	seen    int
	// matching is nil until ripgrep has answered.
	matching map[string]bool
}

func (s *sieve) passes(ctx context.Context, entry workspace.Entry) bool {
	if s.seen++; s.seen == ownFiles {
		s.matching = s.ripgrep(ctx)
		s.scope.sifted = s.matching != nil
	}
	// It follows no link, knows no tracked file, and sees no editor's buffer.
	return s.matching == nil || s.matching[entry.Path] || entry.Path != entry.Target || entry.DespitePattern || s.scope.files.Unsaved(entry.Path)
}

func (s *sieve) ripgrep(ctx context.Context) map[string]bool {
	program, err := s.env.LookPath("rg")
	if err != nil {
		return nil
	}
	tree, err := syntax.Parse(s.pattern, syntax.Perl)
	if err != nil {
		return nil
	}
	loosen(tree)
	// With these flags it leaves out no file that our walk has.
	cmd := exec.CommandContext(ctx, program, "--no-config", "--files-with-matches", "--null", "--no-messages",
		"--hidden", "--no-ignore-dot", "--no-ignore-global", "--glob=!.git", "--regexp="+tree.String(), "--", s.scope.path)
	var complaints bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = s.scope.path, s.env, &complaints
	// It exits with 1 if nothing matches, and with 2 after a file that it cannot read.
	listed, _ := cmd.Output()
	if code := cmd.ProcessState.ExitCode(); code < 0 || code > 2 || complaints.Len() > 0 {
		return nil
	}
	matching := map[string]bool{}
	for path := range strings.SplitSeq(string(listed), "\x00") {
		matching[path] = true
	}
	return matching
}

// loosen drops the anchors and word boundaries, in which the two dialects differ.
func loosen(tree *syntax.Regexp) {
	switch tree.Op {
	case syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText, syntax.OpEndText, syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		tree.Op = syntax.OpEmptyMatch
	default:
		for _, sub := range tree.Sub {
			loosen(sub)
		}
	}
}
