package diagnose

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"agentls/internal/base/environ"
	"agentls/session/language"
	"agentls/session/policy"
	"agentls/session/secret"
	"agentls/session/state"
	"agentls/session/workspace"
)

// server checks only the .py files that it is shown. "use X" is an error unless some file has "def X".
type server struct {
	root string

	mu    sync.Mutex
	asked [][]string
	// stalled, unless it is nil, keeps it from answering until it is closed. It overruns its deadline then.
	stalled chan struct{}
	crashed bool
	// lagging, unless it is "", is the ending of files that another server never answers for.
	lagging string
	// whole has it check all files, shown or not.
	whole bool
}

func (s *server) Ask(context.Context, language.Question) (language.Answer, error) {
	return language.Answer{}, language.ErrNoServer
}

var use = regexp.MustCompile(`use (\S+)`)

func (s *server) Diagnose(ctx context.Context, paths []string) (report language.Report, _ error) {
	s.mu.Lock()
	s.asked = append(s.asked, paths)
	stalled, crashed := s.stalled, s.crashed
	s.mu.Unlock()
	if crashed {
		return language.Report{Partial: "it crashed"}, nil
	}
	if stalled != nil {
		<-stalled
	}
	if slices.ContainsFunc(paths, func(path string) bool { return s.lagging != "" && filepath.Ext(path) == s.lagging }) {
		deadline, _ := ctx.Deadline()
		select {
		case <-time.After(time.Until(deadline) - time.Millisecond):
		case <-ctx.Done():
		}
		report.Partial = "it lags"
	}
	texts, all := map[string]string{}, ""
	_ = filepath.WalkDir(s.root, func(path string, _ os.DirEntry, _ error) error {
		if content, err := os.ReadFile(path); err == nil && strings.HasSuffix(path, ".py") {
			texts[path] = string(content)
			all += string(content)
		}
		return nil
	})
	for path, text := range texts {
		if slices.Contains(paths, path) {
			report.Checked = append(report.Checked, path)
			if s.whole {
				report.Whole = map[string]string{path: s.root}
			}
		} else if !s.whole {
			continue
		}
		for i, line := range strings.Split(text, "\n") {
			if m := use.FindStringSubmatch(line); m != nil && !strings.Contains(all, "def "+m[1]) {
				d := language.Diagnostic{Path: path, Line: i + 1, Severity: 1, Message: "no " + m[1]}
				report.Diagnostics = append(report.Diagnostics, d)
			}
		}
	}
	return report, nil
}

func (s *server) set(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *server) stall() (resume func()) {
	stalled := make(chan struct{})
	s.set(func() { s.stalled = stalled })
	return func() {
		s.set(func() { s.stalled = nil })
		close(stalled)
	}
}

// shown returns the names of all the files that the server was asked about.
func (s *server) shown() (names []string) {
	s.set(func() {
		for _, path := range slices.Concat(s.asked...) {
			name, _ := workspace.Within(s.root, path)
			names = append(names, name)
		}
	})
	slices.Sort(names)
	return slices.Compact(names)
}

type rig struct {
	*Checker
	*server
	t     *testing.T
	rules policy.Rules
}

// newRig takes the names and texts of files in turn.
func newRig(t *testing.T, files ...string) *rig {
	folder := workspace.NewHub().Open(t.TempDir(), nil)
	env := environ.Env{"HOME=" + t.TempDir()}
	r := &rig{t: t, server: &server{root: folder.Root()}}
	r.rules = policy.Rules{Root: folder.Root(), Mode: state.ModeEdit, Env: env}
	var secrets secret.Memory
	r.Checker = &Checker{
		Context: t.Context(), Memory: &Memory{}, Files: folder, Env: env,
		Source: func() language.Source { return r.server },
		Rules:  func() policy.Rules { return r.rules },
		Masker: func() secret.Masker {
			return secrets.Masker(nil, func(string) bool { return false }, []secret.Value{{Name: "KEY", Text: key}})
		},
	}
	for pair := range slices.Chunk(files, 2) {
		r.write(pair[0], pair[1])
	}
	return r
}

const key = "k9fJ2mQ7xLp4Zr8TnB5v"

func (r *rig) write(name, text string) {
	path := r.Files.Resolve(name)
	require.NoError(r.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(r.t, os.WriteFile(path, []byte(text), 0o600))
}

func (r *rig) plan(name, text string) workspace.Edit {
	before, err := os.ReadFile(r.Files.Resolve(name))
	return workspace.Edit{Path: r.Files.Resolve(name), Before: before, After: []byte(text), Created: err != nil}
}

func (r *rig) apply(edits ...workspace.Edit) {
	baseline := r.Before(r.t.Context(), edits)
	for _, edit := range edits {
		if edit.Deleted {
			require.NoError(r.t, os.Remove(edit.Path))
		} else {
			r.write(edit.Path, string(edit.After))
		}
	}
	r.Made(baseline, edits)
}

// edit makes one edit, and returns the note of its result.
func (r *rig) edit(name, text string) string {
	r.apply(r.plan(name, text))
	return r.next()
}

func (r *rig) next() string { return r.Collect(r.t.Context()).Note() }
