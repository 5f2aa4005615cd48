package checkpoint

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/sourcegraph/conc"
	"github.com/sourcegraph/conc/iter"

	"agentls/internal/base/repo"
	"agentls/session/workspace"
)

// A folder past any of these gets no checkpoints.
const (
	maxEntries = 250_000
	// maxHomeEntries is lower, because a home is rarely a project, and much changes there by itself.
	maxHomeEntries = 5_000
	maxBytes       = 2 << 30
	maxDuration    = 30 * time.Second
)

// ErrOff is wrapped by the error for a folder that is too much to keep.
var ErrOff = errors.New("checkpoints are off in this folder")

// scan is one checkpoint. It brings a mirror up to date.
type scan struct {
	*mirror
	ctx            context.Context
	abort          context.CancelCauseFunc
	began          time.Time
	retracked      bool // What git tracks has changed, so each folder is listed again.
	entries, bytes atomic.Int64
	workers        conc.WaitGroup
	slots          chan struct{}

	mu          sync.Mutex
	differences []difference
	// appeared holds the names of the ignored entries that are new.
	appeared map[string]bool
}

// difference is an entry that may have changed.
type difference struct {
	path string
	old  entry
	now  *entry
	// arrived marks a file that is not new, but has been moved here from where checkpoints do not look.
	arrived bool
	// consumed marks what was not kept, and is now gone or cut short.
	consumed bool
}

// refresh takes a checkpoint, and returns what differs from the last one, by path. It looks at all
// names before it copies anything, so a huge folder is refused quickly. After an error the mirror is useless.
func (m *mirror) refresh(ctx context.Context) ([]difference, error) {
	tooSlow := fmt.Errorf("%w: reading it takes over %v", ErrOff, maxDuration)
	ctx, stop := context.WithTimeoutCause(ctx, maxDuration, tooSlow)
	defer stop()
	s := &scan{mirror: m, began: time.Now(), appeared: map[string]bool{}}
	s.slots = make(chan struct{}, min(runtime.GOMAXPROCS(0), 16))
	s.ctx, s.abort = context.WithCancelCause(ctx)
	defer s.abort(nil)

	s.retracked = m.tracked.refresh(ctx, m.Scope)
	old := m.top
	m.top.racy = true // It has no stamp, so it is listed each time.
	if err := s.enter(m.Root, &m.top, old, workspace.NewHub().Open(m.Root, nil).InheritedRules(m.Root)); err != nil {
		s.abort(err)
	}
	s.workers.Wait()
	iter.ForEach(s.differences, s.copy)
	m.live = s.bytes.Load()
	s.markConsumed()
	differences := slices.DeleteFunc(s.differences, func(d difference) bool {
		return d.old.presence == unknown && d.old.stamp == stamp{} && !d.consumed
	})
	slices.SortFunc(differences, func(a, b difference) int { return strings.Compare(a.path, b.path) })
	markArrivals(differences, m.taken)
	m.taken = s.began
	return differences, context.Cause(s.ctx)
}

// enter looks at all that is in a folder. If it fails, it has changed nothing.
func (s *scan) enter(path string, e *entry, old entry, above workspace.IgnoreRules) error {
	dir, err := openFolder(path)
	if err != nil {
		return err
	}
	defer dir.close()
	changed := s.retracked || old.racy || old.stamp != e.stamp
	if e.folder, err = s.list(path, old, e.onlyTracked, changed, above); err != nil {
		return err
	}
	e.presence = kept
	size := int64(0)
	for i := range e.folder.entries {
		size += s.look(dir, path, &e.folder.entries[i], e.folder.rules)
	}
	s.count(len(e.folder.entries), size)
	return nil
}

func (s *scan) count(entries int, size int64) {
	limit := int64(maxEntries)
	if s.Home {
		limit = maxHomeEntries
	}
	switch {
	case s.entries.Add(int64(entries)) > limit:
		s.abort(fmt.Errorf("%w: it has over %s files that are not ignored", ErrOff, humanize.Comma(limit)))
	case s.bytes.Add(size) > maxBytes:
		s.abort(fmt.Errorf("%w: it has over %d GiB of files that are not ignored", ErrOff, maxBytes>>30))
	}
}

// list returns a folder's names, each with what was known of it. It reads them and
// matches them against the rules only if the folder or the rules have changed.
func (s *scan) list(path string, old entry, onlyTracked, changed bool, above workspace.IgnoreRules) (*folder, error) {
	rulesFor := func(entries []entry) workspace.IgnoreRules {
		_, hasGit := find(entries, ".git")
		_, hasIgnoreFile := find(entries, ".gitignore")
		return above.Entering(path, hasGit && repo.IsTop(path), hasIgnoreFile)
	}
	var former []entry
	if old.folder != nil {
		former = old.folder.entries
		if !changed && old.folder.onlyTracked == onlyTracked && old.folder.rules.Equal(rulesFor(former)) {
			return old.folder, nil
		}
	}
	names, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	entries := make([]entry, len(names))
	for i, name := range names {
		entries[i], _ = find(former, name.Name())
		entries[i].name = name.Name()
		if old.presence == unknown {
			entries[i].presence = unknown
		}
	}
	rules := rulesFor(entries)
	for i, name := range names {
		e := &entries[i]
		child := filepath.Join(path, e.name)
		wasIgnored := e.ignored
		matched := onlyTracked || rules.Ignores(child, name.IsDir())
		e.onlyTracked = matched && s.tracked.paths[child]
		e.ignored = e.name == ".git" || slices.Contains(s.Excluded, child) || matched && !e.onlyTracked
		if e.ignored && !wasIgnored {
			s.mu.Lock()
			s.appeared[e.name] = true
			s.mu.Unlock()
		}
	}
	for _, e := range former {
		if _, found := find(entries, e.name); !found {
			s.differs(filepath.Join(path, e.name), e, &entry{})
		}
	}
	return &folder{entries: entries, rules: rules, onlyTracked: onlyTracked}, nil
}

// look brings an entry's stamp up to date, and returns the size of what is to be kept of it.
func (s *scan) look(dir handle, parent string, e *entry, rules workspace.IgnoreRules) int64 {
	old := *e
	if e.ignored {
		*e = entry{name: e.name, presence: unknown, ignored: true}
		if old.presence == kept {
			s.differs(filepath.Join(parent, e.name), old, e)
		}
		return 0
	}
	now, err := dir.stamp(e.name)
	if err == nil && now == old.stamp && !old.racy && !now.mode.IsDir() {
		return e.size
	}
	path := filepath.Join(parent, e.name)
	*e = entry{name: e.name, stamp: now, racy: now.racy(s.began), presence: unknown, onlyTracked: e.onlyTracked}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		*e = entry{name: e.name}
	case err != nil:
		e.stamp = stamp{}
	case now.mode.IsDir():
		s.descend(path, e, old, rules)
		return 0
	case now.size <= workspace.MaxFileSize && now.mode.Type()&^fs.ModeSymlink == 0:
		e.presence, e.size = kept, now.size
	}
	size := e.size
	s.differs(path, old, e)
	return size
}

// descend enters a folder, on another goroutine if there is room for one.
func (s *scan) descend(path string, e *entry, old entry, rules workspace.IgnoreRules) {
	visit := func() {
		if s.ctx.Err() != nil {
			return
		}
		if err := s.enter(path, e, old, rules); err != nil || old.presence != kept || old.stamp.mode != e.stamp.mode {
			s.differs(path, old, e)
		}
	}
	select {
	case s.slots <- struct{}{}:
		s.workers.Go(func() {
			defer func() { <-s.slots }()
			visit()
		})
	default:
		visit()
	}
}

// differs notes an entry, and all that was in it if it has ceased to be a folder.
func (s *scan) differs(path string, old entry, now *entry) {
	s.mu.Lock()
	s.differences = append(s.differences, difference{path: path, old: old, now: now})
	s.mu.Unlock()
	if old.folder != nil && now.folder == nil && now.presence != unknown {
		for _, e := range old.folder.entries {
			s.differs(filepath.Join(path, e.name), e, &entry{})
		}
	}
}

// copy keeps a file's content, unless the mirror has it already.
func (s *scan) copy(d *difference) {
	if s.ctx.Err() != nil {
		return
	}
	var content []byte
	var err error
	e := d.now
	if e.isCopied() {
		if content, err = readContent(d.path, e.stamp.mode, e.stamp.size, workspace.MaxFileSize); err != nil {
			e.presence, e.size = unknown, 0
			e.racy = true // The next checkpoint tries again.
			err = nil
		}
	}
	switch {
	case e.isCopied() && s.has(d.old, content):
		e.offset, e.size = d.old.offset, d.old.size
	case e.isCopied():
		e.size = int64(len(content))
		e.offset, err = s.copies.add(copied, d.path, e.stamp.mode, content)
	case d.old.isCopied():
		_, err = s.copies.add(dropped, d.path, 0, nil)
	}
	if err != nil {
		s.abort(err)
	}
}

func (s *scan) has(old entry, content []byte) bool {
	if !old.isCopied() || old.size != int64(len(content)) {
		return false
	}
	former, err := s.copies.read(old.offset, old.size)
	return err == nil && bytes.Equal(former, content)
}
