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

// firstLook is long enough for a command that cannot start to say so.
const firstLook = 500 * time.Millisecond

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
	return lookAt(ctx, job, time.Duration(min(a.Wait, maxTimeout)*float64(time.Second))), ctx.Err()
}

// startJob runs a command that has been allowed in the background.
func startJob(ctx context.Context, c Call, command string, launch shell.Launch, note string) (Result, error) {
	job, err := c.Turn.Shell.StartJob(launch)
	if err != nil {
		return Result{}, err
	}
	result := lookAt(ctx, job, firstLook)
	result.summary, result.Note = fmt.Sprintf("job %d, %s", job.ID, result.summary), paragraphs(result.Note, note)
	return result, nil
}

// keepLeftover tells the model how to stop what a confined command has left running.
func keepLeftover(c Call, command string, launch shell.Launch, left *terminal.Leftover) string {
	if left == nil {
		return ""
	}
	job, err := c.Turn.Shell.KeepAsJob(launch, left)
	if err != nil {
		left.Stop()
		return "What the command left running was stopped: " + err.Error()
	}
	return fmt.Sprintf("What the command left running is job %d. Stop it with job, since ps and kill in the sandbox see only their own command.", job.ID)
}

func lookAt(ctx context.Context, job *shell.Job, patience time.Duration) Result {
	job.Await(ctx, patience)
	status := cmp.Or(job.Outcome(), "running") // Before the output, so that an ended job's is whole.
	output, blocked := job.Read()
	return Result{Text: output, summary: status, Note: paragraphs(fmt.Sprintf("Job %d: %s", job.ID, status), blocked)}
}
