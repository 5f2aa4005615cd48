package repo

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"agentls/internal/base/environ"
)

// maxIndex is the size of an index of some 20,000 files, beyond which git status makes a person wait.
const maxIndex = 2 << 20

// ErrTooLarge is the error for a repository whose changes take long to list.
var ErrTooLarge = errors.New("the repository is large")

// Head returns the branch that a work tree is on, or else its commit. It returns neither where refs are not files.
func Head(top string) (branch, commit string) {
	own, _ := Dirs(top)
	head := strings.TrimSpace(read(filepath.Join(own, "HEAD")))
	ref, symbolic := strings.CutPrefix(head, "ref: ")
	switch {
	case !symbolic:
		return "", head
	case ref == "refs/heads/.invalid": // A reftable.
		return "", ""
	}
	return strings.TrimPrefix(ref, "refs/heads/"), ""
}

// UnderWay returns the git command that a work tree is in the middle of, such as "rebase", or "".
func UnderWay(top string) string {
	own, _ := Dirs(top)
	for _, sign := range []struct{ file, command string }{
		{"rebase-apply/applying", "am"}, {"rebase-apply", "rebase"}, {"rebase-merge", "rebase"},
		{"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
		{"BISECT_LOG", "bisect"},
	} {
		if _, err := os.Lstat(filepath.Join(own, sign.file)); err == nil {
			return sign.command
		}
	}
	return ""
}

// Change is a line of git status --short, with an absolute path.
type Change struct{ Code, Path string }

// Changes returns the uncommitted changes at or below a folder, and writes nothing. Git may run the filters
// that the repository's settings name, so the caller must have checked those.
func Changes(ctx context.Context, env environ.Env, dir string) ([]Change, error) {
	if index, err := os.Stat(Index(dir)); err == nil && index.Size() > maxIndex {
		return nil, ErrTooLarge
	}
	entries, err := Ask(ctx, Undirected(env), dir, "--no-optional-locks", "status", "--porcelain", "-z",
		"--no-renames", "--untracked-files=normal", "--ignore-submodules=all", "--", ".")
	top := Top(dir)
	var changes []Change
	for _, entry := range entries {
		if len(entry) > 3 {
			changes = append(changes, Change{entry[:2], filepath.Join(top, entry[3:])})
		}
	}
	return changes, err
}
