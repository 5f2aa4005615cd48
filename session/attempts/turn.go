package attempts

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"agentls/internal/base/cut"
	"agentls/internal/base/guarded"
	"agentls/internal/base/safetext"
	"agentls/internal/base/settings"
	"agentls/session/state"
	"agentls/session/worktree"
	"agentls/session/writer"
	"agentls/terminal"
)

// How much of the end of a check's output is kept.
const (
	maxOutputLines = 40
	maxOutputBytes = 4 << 10
)

// CheckCommand is the prompt of a turn in which the check runs with no agent before it.
const CheckCommand = "/try check"

// Turn is one turn of an attempt. Its check is a part of it, so whatever stops a turn stops that too,
// and each later prompt is judged anew.
type Turn struct {
	Worktree Worktree
	Settings settings.Try
	// Worked returns the turn's time so far, without its waits for the person.
	Worked func() time.Duration
	// Run runs a command as the agent's commands run: by the rules, in the sandbox, and with its output masked.
	Run func(ctx context.Context, command terminal.Command) (terminal.Result, error)
	// Note tells the model something, with the next prompt.
	Note func(text string)
}

// Judge has the agent work, and then checks what that has left. It returns the agent's error, if there is one.
func (t Turn) Judge(ctx context.Context, work func() error) error {
	if err := t.Worktree.Tidy(ctx); err != nil {
		return err
	}
	t.change(func(r *record) { *r = record{Attempt: state.Attempt{Name: r.Attempt.Name, Seconds: r.Attempt.Seconds}} })
	failure := t.timed(work)
	if failure != nil || ctx.Err() != nil || strings.TrimSpace(t.Settings.Check) == "" {
		return failure
	}
	result, err := t.Worktree.Result(ctx)
	if err != nil {
		return fmt.Errorf("cannot tell what the worktree holds: %w", err)
	}
	return t.check(ctx, result)
}

// clocks has, by worktree, a func() float64 for each agent at work. It returns the attempt's seconds so far.
var clocks sync.Map

// timed adds the time of some work to the attempt's.
func (t Turn) timed(work func() error) error {
	before, began := recordKey.Get(t.Worktree.Stored).Attempt.Seconds, t.Worked()
	seconds := func() float64 { return before + (t.Worked() - began).Seconds() }
	clocks.Store(t.Worktree.Dir, seconds)
	defer clocks.Delete(t.Worktree.Dir)
	failure := work()
	total := seconds()
	t.change(func(r *record) { r.Attempt.Seconds = total })
	return failure
}

func (t Turn) change(change func(*record)) { recordKey.Change(t.Worktree.Stored, change) }

// check runs the project's check on the agent's work, and leaves that as it was.
func (t Turn) check(ctx context.Context, work worktree.Result) error {
	t.change(func(r *record) { r.Attempt.Check, r.Tree = state.CheckRunning, work.Tree() })
	verdict, output := t.run(ctx)
	lasting := context.WithoutCancel(ctx)
	if err := t.Worktree.Tidy(lasting); err != nil {
		return err
	}
	// Its build output stays for the next check. A failure here only has the worktree stay once it has landed.
	_ = t.Worktree.Disown(lasting, work)
	t.change(func(r *record) { r.Attempt.Check, r.Attempt.Output = verdict, output })
	if verdict == state.CheckFailed {
		t.Note(fmt.Sprintf("After your turn, the project's check `%s` failed:\n%s",
			t.Settings.Check, safetext.Fenced("", output)))
	}
	return ctx.Err()
}

func (t Turn) run(ctx context.Context) (verdict state.CheckResult, output string) {
	ctx, endLeftovers := context.WithCancel(ctx)
	defer endLeftovers()
	limit := t.Settings.Limit()
	result, err := t.Run(ctx, terminal.Command{Line: t.Settings.Check, Timeout: limit})
	if result.Left != nil { // It must not write once the files are put back.
		result.Left.Stop()
		<-result.Left.Ended
	}
	output = cut.Tail(cut.LastLines(strings.TrimRight(result.Output, "\n"), maxOutputLines), maxOutputBytes)
	switch {
	case ctx.Err() != nil:
		return "", cutShort
	case err != nil:
		why, _, _ := strings.Cut(err.Error(), ". ") // The rest is advice for a model.
		return "", "The check did not run: " + why
	case result.TimedOut:
		const format = "%s\nThe check was stopped after %v; try.timeout gives it longer"
		return state.CheckFailed, strings.TrimPrefix(fmt.Sprintf(format, output, limit), "\n")
	case result.ExitCode != 0:
		return state.CheckFailed, output
	}
	return state.CheckPassed, output
}

const cutShort = "The check was cut short"

// Worktree is an attempt's, while nothing else runs in its session.
type Worktree struct {
	worktree.Work
	// Keep lists versions of files for /recover.
	Keep func(writer.Batch) error
}

// tidying is held by worktree. After a crash, the first prompt may come while the session still tidies up.
var tidying guarded.Keys

// Tidy takes out what a check has written, also after a crash in its midst. It leaves any other worktree alone.
func (w Worktree) Tidy(ctx context.Context) error {
	defer tidying.Lock(w.Dir)()
	r := recordKey.Get(w.Stored)
	if r.Attempt.Check != state.CheckRunning {
		return nil
	}
	// The person may have edited a file meanwhile, so what goes is kept.
	if err := w.Restore(ctx, r.Tree, "written during a check", w.Keep); err != nil {
		return fmt.Errorf("cannot take what the check wrote out of %s: %w", w.Dir, err)
	}
	recordKey.Change(w.Stored, func(r *record) { r.Attempt.Check, r.Attempt.Output = "", cutShort })
	return nil
}

// measure returns the work, and notes what must still be known of it once the worktree is gone.
func (w Worktree) measure(ctx context.Context) (worktree.Result, error) {
	result, err := w.Result(ctx)
	if err != nil || len(result.Files) == 0 {
		return result, err
	}
	changed, err := w.Lines(ctx, result)
	recordKey.Change(w.Stored, func(r *record) {
		r.Changed, r.Outdated = changed, r.Attempt.Check != "" && result.Tree() != r.Tree
	})
	return result, err
}
