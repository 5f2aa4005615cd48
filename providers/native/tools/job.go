package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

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
			"wait":{"type":"number","description":"Wait up to this many seconds for it to end."},
			"stop":{"type":"boolean"}}}`),
	})
}

type jobArgs struct {
	ID   int
	Wait float64
	Stop bool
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
	return jobResult(ctx, job, time.Duration(min(a.Wait, maxTimeout)*float64(time.Second))), ctx.Err()
}

// startJob runs a command that has been allowed in the background.
func startJob(ctx context.Context, sh *shell.Shell, launch shell.Launch, note string) (Result, error) {
	job, err := sh.StartJob(launch)
	if err != nil {
		return Result{}, err
	}
	result := jobResult(ctx, job, firstWait)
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

// jobResult waits for a job to end, at most so long, and returns its new output.
func jobResult(ctx context.Context, job *shell.Job, wait time.Duration) Result {
	job.Await(ctx, wait)
	status := cmp.Or(job.Outcome(), "running") // Before the output, so that an ended job's is whole.
	output, blocked := job.Read()
	return Result{Text: output, summary: status, Note: paragraphs(fmt.Sprintf("Job %d: %s", job.ID, status), blocked)}
}
