package checkpoint

import (
	"context"
	"maps"
	"os"
	"path/filepath"

	"agentls/internal/base/repo"
)

// tracked is what git tracks although a pattern ignores it. That is a person's work like any other.
type tracked struct {
	// paths has those files, and the folders above them.
	paths map[string]bool
	// asked tells what the index and the ignore file were when git was last asked.
	asked [2]fileState
}

type fileState struct{ modified, size int64 }

func stateOf(path string) fileState {
	info, err := os.Stat(path)
	if err != nil {
		return fileState{}
	}
	return fileState{info.ModTime().UnixNano(), info.Size()}
}

// refresh asks git if its answer may have changed, and reports whether it has.
func (t *tracked) refresh(ctx context.Context, scope Scope) (changed bool) {
	now := [2]fileState{stateOf(repo.Index(scope.Root)), stateOf(filepath.Join(scope.Root, ".gitignore"))}
	if scope.Tracked == nil || now == t.asked || now[0] == (fileState{}) {
		return false
	}
	names, _ := scope.Tracked(ctx) // Without git, the patterns decide.
	paths := map[string]bool{}
	for _, name := range names {
		for path := filepath.Join(scope.Root, name); len(path) > len(scope.Root); path = filepath.Dir(path) {
			paths[path] = true
		}
	}
	changed = !maps.Equal(paths, t.paths)
	t.paths, t.asked = paths, now
	return changed
}
