package checkpoint

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// linger is how long a folder's mirror is kept after its last span, and how long a refusal stands.
const linger = 30 * time.Minute

// Keeper takes the checkpoints of all sessions, so that it can tell their work apart. Its zero value is ready.
type Keeper struct {
	mu       sync.Mutex
	folders  map[string]*folderState // By root.
	spans    []*Span                 // The open ones.
	claims   []string
	released chan struct{} // Closed when a claim ends.
	known    []knownChange // Those that wait for a claim to end.
}

// Scope is a folder to take checkpoints of.
type Scope struct {
	// Root is absolute, with links resolved.
	Root string
	// Home tells that the folder is the user's home, or holds it.
	Home bool
	// Excluded are folders that are not looked at.
	Excluded []string
	// Scratch is a private folder for the copy.
	Scratch string
	// Tracked, if set, returns the files that git tracks although a pattern ignores them. Their names start at Root.
	Tracked func(context.Context) ([]string, error)
	// Owner is what Salvage calls the span's owner. It has no spaces.
	Owner string
}

// folderState is what is known of one folder. It belongs to whoever has a claim on the root.
type folderState struct {
	mirror *mirror
	off    *refusal
	expiry *time.Timer
	// unwanted tells that the mirror is to go with the last open span.
	unwanted bool

	// The keeper's lock guards these two. edited is what agentls and editors
	// have made of paths since the last checkpoint, and found what checkpoints have reported.
	edited map[string]Version
	found  map[string]finding
}

// refusal is why a folder has no checkpoints. It spares each command from finding that out again.
type refusal struct {
	cause  error
	until  time.Time
	ignore Version
}

func ignoreFile(root string) Version {
	version, _ := Read(filepath.Join(root, ".gitignore")) // One that cannot be read ignores nothing.
	return version
}

func (r *refusal) stands(root string) bool {
	return r != nil && time.Now().Before(r.until) && r.ignore.Same(ignoreFile(root))
}

// Span is the time between two checkpoints, in which a command or a hosted agent runs.
type Span struct {
	keeper *Keeper
	root   string
	owner  string
	record func([]Change) error

	// Guarded by the keeper's lock.
	err   error
	named []string
}

// Begin takes a checkpoint. Until End, record is called with the folder's changes, on any goroutine.
// The changes that are given to Account are left out.
func (k *Keeper) Begin(ctx context.Context, scope Scope, record func([]Change) error) (*Span, error) {
	k.flushAround(scope.Root)
	release, err := k.claim(ctx, scope.Root)
	if err != nil {
		return nil, err
	}
	defer release()
	f := k.folderState(scope.Root)
	if f.off.stands(scope.Root) {
		return nil, f.off.cause
	}
	if len(k.spansOn(scope.Root)) > 0 {
		ctx = context.WithoutCancel(ctx) // Others depend on this checkpoint.
	} else if f.mirror != nil && f.mirror.bloated() {
		f.drop()
	}
	if err := f.open(scope); err != nil {
		return nil, err
	}
	if err := k.checkpoint(ctx, f); err != nil {
		return nil, err
	}
	span := &Span{keeper: k, root: scope.Root, owner: scope.Owner, record: record}
	if err := f.mirror.copies.settle(append(k.spansOn(scope.Root), span)); err != nil {
		return nil, err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.spans = append(k.spans, span)
	return span, nil
}

// End takes the second checkpoint. An error tells that changes may have gone unrecorded.
func (s *Span) End() error {
	k := s.keeper
	k.flushAround(s.root)
	defer k.waitForClaim(s.root)()
	f := k.folderState(s.root)
	_ = k.checkpoint(context.Background(), f) // Each open span is given the error.
	k.mu.Lock()
	k.spans = slices.DeleteFunc(k.spans, func(open *Span) bool { return open == s })
	err := s.err
	k.mu.Unlock()
	if f.mirror != nil {
		_ = f.mirror.copies.settle(k.spansOn(s.root)) // After a kill, Salvage would only keep more than it need.
	}
	k.dropIfUnwanted(f, s.root)
	return err
}

// flushAround takes a checkpoint for the spans on folders above and below root, to mark where they overlap with it.
func (k *Keeper) flushAround(root string) {
	for _, span := range k.openSpans(func(s *Span) bool { return s.root != root && overlap(s.root, root) }) {
		release := k.waitForClaim(span.root)
		_ = k.checkpoint(context.Background(), k.folderState(span.root))
		release()
	}
}

func (k *Keeper) openSpans(match func(*Span) bool) []*Span {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(k.spans), func(s *Span) bool { return !match(s) })
}

func (k *Keeper) spansOn(root string) []*Span {
	return k.openSpans(func(s *Span) bool { return s.root == root })
}

// folderState returns a folder's state, and puts off its expiry.
func (k *Keeper) folderState(root string) *folderState {
	k.mu.Lock()
	defer k.mu.Unlock()
	f := k.folders[root]
	if f == nil {
		if k.folders == nil {
			k.folders = map[string]*folderState{}
		}
		f = &folderState{edited: map[string]Version{}, found: map[string]finding{}}
		f.expiry = time.AfterFunc(linger, func() { k.forget(root) })
		k.folders[root] = f
	}
	f.expiry.Reset(linger)
	return f
}

// forget frees what is kept of a folder, unless a span needs it.
func (k *Keeper) forget(root string) {
	defer k.waitForClaim(root)()
	if f := k.folderState(root); len(k.spansOn(root)) == 0 {
		f.expiry.Stop()
		f.drop()
		k.mu.Lock()
		defer k.mu.Unlock()
		delete(k.folders, root)
	}
}

// Close frees all that is kept, once the spans have ended.
func (k *Keeper) Close() {
	for _, root := range k.roots() {
		k.forget(root)
	}
}

func (k *Keeper) roots() []string {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Collect(maps.Keys(k.folders))
}

func (f *folderState) open(scope Scope) error {
	if f.mirror != nil {
		return nil
	}
	copies, err := createCopies(scope.Scratch)
	if err == nil {
		f.mirror = &mirror{Scope: scope, top: entry{presence: unknown}, copies: copies}
	}
	return err
}

func (f *folderState) drop() {
	if f.mirror != nil {
		f.mirror.copies.remove()
		f.mirror = nil
	}
	f.unwanted = false
}

// checkpoint tells the folder's open spans what has changed since the last one.
func (k *Keeper) checkpoint(ctx context.Context, f *folderState) error {
	m := f.mirror
	if m == nil {
		return nil // The spans have the error that it was dropped for.
	}
	since := m.taken
	usedUp, given := k.named(m)
	differences, err := m.refresh(ctx)
	for _, path := range usedUp {
		differences = append(differences, difference{path: path, now: &entry{}, consumed: true})
	}
	sources := sources{consumed: m.firstConsumed(differences, m.takeStashes()), given: given}
	k.mu.Lock()
	edited := f.edited
	f.edited = map[string]Version{}
	for _, d := range differences {
		delete(f.found, d.path)
	}
	k.mu.Unlock()
	if spans := k.spansOn(m.Root); err == nil && len(spans) > 0 {
		err = m.changes(differences, edited, sources, func(changes []Change) {
			k.deliver(m.Root, changes)
			k.remember(f, changes, finding{since: since, spans: spans})
		})
	}
	if err != nil {
		f.drop()
		k.fail(err, k.spansOn(m.Root)...)
	}
	if errors.Is(err, ErrOff) {
		f.off = &refusal{cause: err, until: time.Now().Add(linger), ignore: ignoreFile(m.Root)}
	}
	return err
}

func (k *Keeper) fail(err error, spans ...*Span) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, span := range spans {
		if span.err == nil {
			span.err = err
		}
	}
}
