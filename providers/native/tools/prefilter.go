package tools

import (
	"bytes"
	"context"
	"os/exec"
	"regexp/syntax"
	"strings"

	"agentls/session/workspace"
)

// ownFiles is how many files a search reads by itself. Small trees and common patterns are done by then.
const ownFiles = 1000

// prefilter has ripgrep, where it is installed, tell which files of a large tree are worth
// reading. The walk, the rules and the matching stay ours, so results do not depend on it.
type prefilter struct {
	scope   *scope
	pattern string
	seen    int
	// matching is nil until ripgrep has answered.
	matching map[string]bool
}

func (p *prefilter) passes(ctx context.Context, entry workspace.Entry) bool {
	p.seen++
	if p.seen == ownFiles {
		p.matching = p.ripgrep(ctx)
		p.scope.prefiltered = p.matching != nil
	}
	if p.matching == nil || p.matching[entry.Path] {
		return true
	}
	// Ripgrep misses links, files that git tracks despite an ignore pattern, and unsaved buffers.
	return entry.Path != entry.Target || entry.DespitePattern || p.scope.files.Unsaved(entry.Path)
}

func (p *prefilter) ripgrep(ctx context.Context) map[string]bool {
	env := p.scope.rules.Env
	program, err := env.LookPath("rg")
	if err != nil {
		return nil
	}
	tree, err := syntax.Parse(p.pattern, syntax.Perl)
	if err != nil {
		return nil
	}
	loosen(tree)
	// With these flags it leaves out no file that our walk has.
	cmd := exec.CommandContext(ctx, program, "--no-config", "--files-with-matches", "--null", "--no-messages",
		"--hidden", "--no-ignore-dot", "--no-ignore-global", "--glob=!.git",
		"--regexp="+tree.String(), "--", p.scope.path)
	var complaints bytes.Buffer
	cmd.Dir = p.scope.path
	cmd.Env = env
	cmd.Stderr = &complaints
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
	case syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText, syntax.OpEndText,
		syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		tree.Op = syntax.OpEmptyMatch
	default:
		for _, sub := range tree.Sub {
			loosen(sub)
		}
	}
}
