package checkpoint

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session/workspace"
)

// project is a folder with a keeper.
type project struct {
	*testing.T
	*Keeper
	scope Scope
}

func newProject(t *testing.T, setup string) project {
	f := project{T: t, Keeper: &Keeper{}, scope: Scope{Root: workspace.RealPath(t.TempDir()), Scratch: t.TempDir(), Owner: "owner"}}
	t.Cleanup(f.Close)
	f.sh(setup)
	return f
}

func (f project) sh(script string) {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = f.scope.Root
	output, err := cmd.CombinedOutput()
	require.NoError(f, err, "%s", output)
}

func (f project) path(name string) string { return filepath.Join(f.scope.Root, name) }

// recorder is a span with what it was told, a line for each change.
type recorder struct {
	*Span
	project project
	mu      sync.Mutex
	lines   []string
}

func (f project) begin() *recorder {
	r := &recorder{project: f}
	var err error
	r.Span, err = f.Begin(f.Context(), f.scope, r.record)
	require.NoError(f, err)
	return r
}

func (r *recorder) record(changes []Change) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	show := func(v Version) string { return fmt.Sprintf("%s:%s", v.Kind, v.Content) }
	for _, c := range changes {
		name, _ := workspace.Within(r.project.scope.Root, c.Path)
		line := fmt.Sprint(c.Origin, " ", name, " ", show(c.Before), " ", show(c.After))
		if c.Consumed != "" {
			line += " of " + c.Consumed
		}
		r.lines = append(r.lines, line)
	}
	return nil
}

func (r *recorder) end() []string {
	require.NoError(r.project, r.End())
	return r.lines
}

func TestASpanIsToldOfEachKindOfChange(t *testing.T) {
	f := newProject(t, "printf a > edited; printf b > removed; printf c > same; ln -s same link; echo ignored > .gitignore; : > ignored")
	span := f.begin()
	f.sh("printf A > edited; rm removed; touch same; ln -sf edited link; mkdir dir; printf d > dir/new; echo x > ignored")
	assert.Equal(t, []string{
		"meanwhile dir : folder:", "meanwhile dir/new : file:d", "meanwhile edited file:a file:A",
		"meanwhile link link:same link:edited", "meanwhile removed file:b :",
	}, span.end())

	f.sh("printf between > edited")
	assert.Empty(t, f.begin().end())
}

func TestWhatChangesUnderTwoSpansIsShared(t *testing.T) {
	f := newProject(t, "")
	first := f.begin()
	f.sh("printf 1 > alone")
	second := f.begin()
	f.sh("printf 2 > both")
	assert.Equal(t, []string{"shared both : file:2"}, second.end())
	assert.Equal(t, []string{"meanwhile alone : file:1", "shared both : file:2"}, first.end())
}

func TestASaveIsCutOutOfWhatACommandDidAroundIt(t *testing.T) {
	f := newProject(t, "printf 0 > a")
	span := f.begin()
	f.sh("printf 1+mine > a")
	f.Saved(f.path("a"), []byte("1"), time.Now(), []byte("1+mine"))
	f.Saved(f.path("a"), []byte("1"), time.Now(), []byte("1+mine")) // As the writer tells of its editor's save too.
	f.sh("printf 2+mine > a")
	assert.Equal(t, []string{"meanwhile a file:0 file:1", "meanwhile a file:1+mine file:2+mine"}, span.end())
}

func TestASaveWaitsForNoCheckpointAndCorrectsOneThatCameFirst(t *testing.T) {
	f := newProject(t, "printf 0 > a; printf 0 > b")
	span := f.begin()
	f.sh("printf mine > a; printf mine > b")
	require.NoError(t, f.Exclusively(t.Context(), f.scope.Root, func() error {
		f.Saved(f.path("a"), []byte("0"), time.Now(), []byte("mine"))
		return nil
	}))
	assert.Equal(t, []string{"meanwhile b file:0 file:mine"}, span.end())
	f.Saved(f.path("b"), []byte("0"), time.Now(), []byte("mine"))
	assert.Equal(t, "disowned b file:0 file:mine", span.lines[1])
}

func TestWhatACommandUsesUpIsNamedOnItsResults(t *testing.T) {
	f := newProject(t, "printf '.env\nbuild\n' > .gitignore; printf key > .env; mkdir build; printf o > build/out; printf a > a")
	span := f.begin()
	f.sh("cat .env > copy; rm .env a")
	assert.Equal(t, []string{"uncovered .env : :", "meanwhile a file:a :", "meanwhile copy : file:key of .env"}, span.end())

	span = f.begin()
	span.Name([]string{f.path("build/out"), f.path("build/never"), f.path("copy")})
	f.sh("cat build/out copy > both; rm build/out copy")
	assert.Equal(t, []string{"meanwhile both : file:okey of build/out", "meanwhile copy file:key :", "uncovered build/out : :"}, span.end())
}

func TestSalvageFindsWhatAKilledSpanWentOver(t *testing.T) {
	f := newProject(t, "for name in edited removed same saved earlier; do printf $name > $name; done")
	span := f.begin()
	f.sh("rm earlier")
	span.end()
	span = f.begin()
	f.sh("printf mine > saved")
	f.Saved(f.path("saved"), []byte("saved"), time.Now(), []byte("mine"))
	f.sh("printf EDITED > edited; rm removed; printf gone > saved; printf new > new")

	found := &recorder{project: f}
	salvage := func() {
		Salvage(f.scope.Scratch, func(owner string, changes []Change) error {
			assert.Equal(t, "owner", owner)
			return found.record(changes)
		})
	}
	salvage()
	assert.Empty(t, found.lines, "its process lives")

	copies := f.folderState(f.scope.Root).mirror.copies
	_, err := copies.add(copied, f.path("edited"), 0o600, []byte("EDITED")) // A checkpoint had begun.
	require.NoError(t, err)
	require.NoError(t, copies.lock.Unlock())
	salvage()
	assert.Equal(t, []string{" edited file:edited :", " removed file:removed :", " saved file:mine :"}, found.lines)
	left, err := os.ReadDir(f.scope.Scratch)
	require.NoError(t, err)
	assert.Empty(t, left)
	span.end()
}

func TestNoCopiesStayBehind(t *testing.T) {
	f := newProject(t, "echo secret > a")
	f.begin().end()
	f.Close()
	left, err := os.ReadDir(f.scope.Scratch)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestASaveOverAVersionThatTheEditorNeverLoadedIsAllThePersons(t *testing.T) {
	f := newProject(t, "printf loaded > a; printf loaded > late")
	loaded := time.Now()
	f.sh("printf newer > a; printf newer > late")
	span := f.begin()
	f.sh("printf mine | tee a late unshared")
	f.Saved(f.path("a"), []byte("loaded"), loaded, []byte("mine"))
	f.SavedUnseen(f.path("unshared"))
	assert.Equal(t, []string{"unloaded a file:newer :", "meanwhile late file:newer file:mine"}, span.end())

	var disowned []Change
	span.Span.record = func(changes []Change) error {
		disowned = changes
		return nil
	}
	f.Saved(f.path("late"), []byte("loaded"), loaded, []byte("mine"))
	require.Len(t, disowned, 1)
	assert.Equal(t, NewVersion(0, []byte("newer")).Digest, disowned[0].Before.Digest)
}
