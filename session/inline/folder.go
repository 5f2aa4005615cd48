package inline

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"agentls/internal/base/bug"
	"agentls/internal/base/guarded"
	"agentls/session/config"
	"agentls/session/masks"
	"agentls/session/policy"
	"agentls/session/secret"
	"agentls/session/state"
	"agentls/session/workspace"
)

// maxAge is how long settings and secrets count once they are read. While the person types,
// they are read again in the background at half that age, so no key waits for them.
const maxAge = 2 * time.Second

// folder is one of the editor's workspace folders.
type folder struct {
	host Host
	// dir is as the editor names it, and root has its links resolved.
	dir, root string
	secrets   secret.Memory
	line      line

	reading sync.Mutex
	latest  atomic.Pointer[rules]
	// saves counts the editor's. Any of them may have been of a settings file or of a secret one.
	saves atomic.Int64
}

// rules are a folder's settings and secrets at one time.
type rules struct {
	config config.Config
	// err tells why nothing may be sent.
	err    error
	policy policy.Rules
	masker secret.Masker

	read     time.Time
	saves    int64
	renewing atomic.Bool
	admitted sync.Map // By path.
}

// ChangeFolders adds and removes workspace folders. Only their files get suggestions.
func (c *Completer) ChangeFolders(added, removed []string) {
	c.folders.With(func(folders *[]*folder) {
		*folders = slices.DeleteFunc(slices.Clone(*folders), func(f *folder) bool {
			return slices.Contains(removed, f.dir) || slices.Contains(added, f.dir)
		})
		for _, dir := range added {
			*folders = append(*folders, &folder{host: c.host, dir: dir, root: workspace.RealPath(dir)})
		}
	})
}

// Saved has the settings and secrets read again before their next use.
func (c *Completer) Saved() {
	for _, f := range c.allFolders() {
		f.saves.Add(1)
	}
}

// On reports whether some folder names a model. It is not sure if none does, and some settings are broken.
func (c *Completer) On() (on, sure bool) {
	sure = true
	for _, f := range c.allFolders() {
		rules := f.current()
		if rules.model() != "" {
			return true, true
		}
		sure = sure && rules.err == nil
	}
	return false, sure
}

func (c *Completer) allFolders() []*folder {
	return guarded.Get(&c.folders, func(folders *[]*folder) []*folder { return *folders })
}

// folderOf returns the innermost folder that holds a file, or nil. The name that the editor gives counts first,
// since a rule of that folder may deny a link by it.
func (c *Completer) folderOf(path string) *folder {
	if path == "" {
		return nil
	}
	if f := c.holder(path); f != nil {
		return f
	}
	return c.holder(workspace.RealPath(path))
}

func (c *Completer) holder(path string) (found *folder) {
	for _, f := range c.allFolders() {
		holds := workspace.Holds(f.dir, path) || workspace.Holds(f.root, path)
		if holds && (found == nil || len(f.root) > len(found.root)) {
			found = f
		}
	}
	return found
}

func (f *folder) current() *rules { return f.youngerThan(maxAge) }

func (f *folder) youngerThan(age time.Duration) *rules {
	good := func(r *rules) bool { return r != nil && r.saves == f.saves.Load() && time.Since(r.read) < age }
	if latest := f.latest.Load(); good(latest) {
		return latest
	}
	f.reading.Lock()
	defer f.reading.Unlock()
	if !good(f.latest.Load()) {
		f.latest.Store(f.read())
	}
	return f.latest.Load()
}

func (f *folder) readAhead() {
	if latest := f.latest.Load(); time.Since(latest.read) > maxAge/2 && !latest.renewing.Swap(true) {
		go func() { _ = bug.Contain("reading a folder's rules", func() { f.youngerThan(maxAge / 2) }) }()
	}
}

func (f *folder) read() *rules {
	r := &rules{read: time.Now(), saves: f.saves.Load()}
	place, err := f.host.Folder(f.dir)
	if err == nil {
		// A policy that forbids the native agent forbids our own requests to models.
		r.config, _, err = place.Resolve(f.host.Env, config.Chosen{Agent: config.NativeAgent})
	}
	if r.err = err; err != nil || r.model() == "" {
		return r
	}
	// No mode and no allow rule counts: those are for an agent's work, and nobody can be asked at a key.
	set := r.config.Settings.Permissions
	r.policy = policy.Rules{
		Root: f.dir, Home: f.host.Env.Home(), Env: f.host.Env, Mode: state.ModeAsk, Ask: set.Ask, Deny: set.Deny,
	}
	r.masker = masks.Masks{
		Config: r.config, Memory: &f.secrets, Origin: place.Origin, Files: f.host.Hub.Open(f.root, nil),
		Rules: func() policy.Rules { return r.policy },
	}.Masker()
	return r
}

func (r *rules) model() string { return r.config.Settings.Completion.Model }

// admit reports whether completion is on, and an agent could read a file without asking.
func (r *rules) admit(path string) bool {
	if r.model() == "" {
		return false
	}
	admitted, judged := r.admitted.Load(path)
	if !judged {
		admitted = r.policy.Judge(policy.Action{Kind: policy.Read, Target: path}).Decision == policy.Allow
		r.admitted.Store(path, admitted)
	}
	return admitted == true
}
