package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"agentls/providers/native/loose"
	"agentls/session/history"
	"agentls/session/shell"
	"agentls/session/state"
	"agentls/terminal"
)

// firstWait is long enough for a command that cannot start to say so.
const firstWait = 500 * time.Millisecond

func jobTool() Tool {
	return define[jobArgs](Tool{
		Name: "job", Kind: state.ToolOther,
		Description: "Get the new output of a command that shell started in the background, or stop it.",
		Schema: []byte(`{"type":"object","required":["id"],"properties":{
			"id":{"type":"integer"},
			"wait":{"type":"number","description":"Seconds to wait at most, for its end or until."},
			"until":{"type":"string","description":"Wait for a new line with this text or regular expression."},
			"stop":{"type":"boolean"}}}`),
	})
}

type jobArgs struct {
	ID    int
	Wait  float64
	Until string
	Stop  bool
}

// Waits reports whether a call waits for a job.
func Waits(call history.Call) bool {
	var args jobArgs
	if call.Name != "job" || json.Unmarshal([]byte(call.Arguments), &args) != nil {
		return false
	}
	return args.Wait > 0 || args.Until != ""
}

func (a jobArgs) title(c Call) string {
	if job, err := c.Turn.Shell.Jobs.Find(a.ID); err == nil {
		return fmt.Sprintf("%d: %s", a.ID, job.Line)
	}
	return fmt.Sprint(a.ID)
}

func (a jobArgs) run(ctx context.Context, c Call) (Result, error) {
	job, err := c.Turn.Shell.Jobs.Find(a.ID)
	switch {
	case err != nil:
		return Result{}, err
	case a.Wait < 0:
		return Result{}, errors.New("wait cannot be negative")
	case a.Stop:
		job.Stop()
	}
	if a.Until != "" {
		return jobResult(ctx, c.Turn.Shell, job, wait{seconds(cmp.Or(a.Wait, loose.UsualTimeout)), a.Until}), ctx.Err()
	}
	result := jobResult(ctx, c.Turn.Shell, job, wait{patience: seconds(a.Wait)})
	job.Skip() // The model has seen these lines, so a later wait is for others.
	return result, ctx.Err()
}

// startJob runs a command that has been allowed in the background.
func startJob(ctx context.Context, sh *shell.Shell, launch shell.Launch, w wait, note string) (Result, error) {
	job, err := sh.StartJob(launch)
	if err != nil {
		return Result{}, err
	}
	if w.until == "" {
		w.patience = firstWait
	}
	result := jobResult(ctx, sh, job, w)
	result.summary = fmt.Sprintf("job %d, %s", job.ID, result.summary)
	result.Note = paragraphs(result.Note, note)
	return result, nil
}

// keepLeftover makes a job of what a confined command has left running, and returns a note for the model.
func keepLeftover(sh *shell.Shell, launch shell.Launch, left *terminal.Leftover) string {
	if left == nil {
		return ""
	}
	job, err := sh.KeepAsJob(launch, left)
	if err != nil {
		left.Stop()
		return "What the command left running was stopped: " + err.Error()
	}
	return fmt.Sprintf("What the command left running is job %d. "+
		"Stop it with job, since ps and kill in the sandbox see only their own command.", job.ID)
}

// A wait is how long to wait for a job's end, or for a line before that.
type wait struct {
	patience time.Duration
	until    string
}

func seconds(n float64) time.Duration {
	return time.Duration(min(n, loose.LongestTimeout) * float64(time.Second))
}

// matcher takes the awaited text as it is and as a regular expression, since models write either.
func (w wait) matcher() func(line string) bool {
	if w.until == "" {
		return nil
	}
	pattern, err := regexp.Compile(w.until)
	return func(line string) bool {
		return strings.Contains(line, w.until) || err == nil && pattern.MatchString(line)
	}
}

// jobResult waits for a job, and returns its new output.
func jobResult(ctx context.Context, sh *shell.Shell, job *shell.Job, w wait) Result {
	line, printed := job.Await(ctx, w.patience, w.matcher())
	status := cmp.Or(job.Outcome(), "running") // Before the output, so that an ended job's is whole.
	passed, saved := job.Passed(), job.Saved()
	output, blocked := job.Read()
	result := Result{Text: sh.Masks.Mask(output), summary: status} // Before a cut can tear a secret.
	note := fmt.Sprintf("Job %d: %s", job.ID, status)
	switch {
	case printed:
		note += ". It has printed: " + clip(sh.Masks.Mask(line), maxProgress)
	case w.until != "":
		note += fmt.Sprintf(". It has not printed %q.", w.until)
	}
	if passed {
		saved = result.shortenPassing(sh, job.Line, saved)
	}
	result.Note = paragraphs(note, blocked, saved)
	return result
}
