// Package diagnose finds out from language servers what an agent's edits have broken, and what is wrong in a folder.
//
// Around an edit, [Checker.Before] notes the errors of its files and their likely dependents, [Checker.Made] adds
// the edit to the session's watch, and [Checker.Collect] compares. A check that is not done in time goes on in the
// background, and a later Collect has its outcome.
package diagnose

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"agentls/internal/base/bug"
	"agentls/internal/base/environ"
	"agentls/internal/base/guarded"
	"agentls/session/language"
	"agentls/session/policy"
	"agentls/session/secret"
	"agentls/session/workspace"
)

const (
	// fullWait is what the checks before and after an edit may take together. It leaves room for our own work in 2 s.
	fullWait = 1800 * time.Millisecond
	// shortWait is the same for a server that is known to be slow.
	shortWait = 300 * time.Millisecond
	// backgroundWait is for a check that nobody waits for.
	backgroundWait = time.Minute
	// slowAfter is how many edits in a row must find a server late. One alone may be its start.
	slowAfter = 2
)

// Checker is one turn's.
type Checker struct {
	// Context ends with the session, and so do the checks in the background.
	Context context.Context
	Memory  *Memory
	Files   *workspace.Workspace
	Env     environ.Env
	// These return the servers, the rules and the secrets as they are now.
	Source func() language.Source
	Rules  func() policy.Rules
	Masker func() secret.Masker
	// Attended tells that a person follows the turn.
	Attended bool

	held atomic.Bool
	// reminders counts the times that the agent was done and had errors left.
	reminders atomic.Int32
	// warmed has families as its keys, and causes those that the model has been told.
	warmed, causes sync.Map
}

// Memory is what a session keeps from turn to turn. The zero Memory is ready for use.
type Memory struct{ state guarded.Value[memory] }

type memory struct {
	// watch is nil while all is told.
	watch *watch
	// misses counts, by family, the latest checks that came too late.
	misses map[string]int
}

// Warm has the server of a source file start in the background, once a turn for each language.
// An edit then finds it ready.
func (c *Checker) Warm(path string) {
	ending, known := family(path)
	if !known || !workspace.Holds(c.Files.Root(), path) || !c.readable()(path) {
		return
	}
	if _, again := c.warmed.LoadOrStore(ending, true); !again {
		go c.ask(c.Context, backgroundWait, []string{path})
	}
}

// ask returns what the servers say within a time, also if a source overruns it. A failure makes the report partial.
func (c *Checker) ask(ctx context.Context, wait time.Duration, paths []string) language.Report {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	answered := make(chan language.Report, 1)
	go func() {
		var report language.Report
		var err error
		crash := bug.Contain("a language server's check", func() { report, err = c.Source().Diagnose(ctx, paths) })
		if err = cmp.Or(crash, err); err != nil {
			report.Partial = err.Error()
		}
		answered <- report
	}()
	select {
	case report := <-answered:
		return report
	case <-ctx.Done():
		return language.Report{Partial: "the language server has not answered yet"}
	}
}

// patience returns how long an edit of these files may be held up.
func (m *memory) patience(paths []string) time.Duration {
	isSlow := func(path string) bool {
		misses := m.misses[familyOf(path)]
		return misses >= slowAfter || misses > 0 && m.watch != nil && m.watch.look.runs()
	}
	if slices.ContainsFunc(paths, isSlow) {
		return shortWait
	}
	return fullWait
}

// timed notes, for the languages of these files, whether a check came in time.
func (m *Memory) timed(paths []string, inTime bool) {
	m.state.With(func(m *memory) {
		misses := map[string]int{}
		maps.Copy(misses, m.misses)
		for _, path := range paths {
			misses[familyOf(path)] = m.misses[familyOf(path)] + 1
			if inTime {
				delete(misses, familyOf(path))
			}
		}
		m.misses = misses
	})
}

// readable returns a test for the files that the model could read unasked. A message may quote its file.
func (c *Checker) readable() func(path string) bool {
	rules := c.Rules()
	return func(path string) bool { // Without Masked, a secret file is not allowed in any mode.
		return rules.Judge(policy.Action{Kind: policy.Read, Target: path}).Decision == policy.Allow
	}
}
