package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"agentls/providers/native/loose"
	"agentls/session"
	"agentls/session/boundary"
	"agentls/session/shell"
	"agentls/session/state"
	"agentls/terminal"
)

func shellTool() Tool {
	return define[shellArgs](Tool{
		Name: "shell", Kind: state.ToolCommand,
		Description: "Run a command in a new shell, and get its output and exit code. " +
			"It has no terminal and no input, and cd and variables do not carry over.",
		Schema: []byte(`{"type":"object","required":["command"],"properties":{
			"command":{"type":"string"},
			"workdir":{"type":"string"},
			"background":{"type":"boolean",` +
			`"description":"For a server, a watcher or a long build: leave it running, and follow it with job."},
			"until":{"type":"string","description":"Like background, but wait for a line with this text."},
			"outside":{"type":"boolean",` +
			`"description":"Run it outside the sandbox, if there is one. The user is asked."},
			"timeout":{"type":"number","description":"In seconds. Default 120, at most 3600."}}}`),
	})
}

type shellArgs struct {
	Command    string
	Workdir    string
	Timeout    float64
	Background bool
	Until      string
	Outside    bool
}

func (a shellArgs) title(c Call) string { return a.line(c) }

// line returns what is judged, shown and run.
func (a shellArgs) line(c Call) string {
	if dir := c.display(a.Workdir); dir != "." {
		return shell.In(dir, a.Command)
	}
	return a.Command
}

func (a shellArgs) run(ctx context.Context, c Call) (Result, error) {
	if strings.TrimSpace(a.Command) == "" {
		return Result{}, errors.New("the command is empty")
	}
	if a.Timeout < 0 {
		return Result{}, errors.New("the timeout cannot be negative")
	}
	line := a.line(c)
	if err := c.Turn.Masks.Check("", line); err != nil {
		return Result{}, err
	}
	sh := c.Turn.Shell
	launch := sh.Launch(line, a.Outside)
	consent, err := c.Authorize(ctx, session.RequestFor(launch))
	if err != nil {
		return Result{}, err
	}
	unsaved, err := c.OfferToSave(ctx)
	if err != nil {
		return Result{}, err
	}
	c.Describe(func(tool *state.Tool) { tool.Outside = launch.Outside })
	timeout := seconds(cmp.Or(a.Timeout, loose.UsualTimeout))
	if a.Background || a.Until != "" {
		return startJob(ctx, sh, launch, wait{timeout, a.Until}, paragraphs(unsaved, userNote(consent)))
	}
	whole := sh.Spill(terminal.MaxOutput)
	command := terminal.Command{Line: line, Timeout: timeout, Live: c.Output, Whole: whole, Box: launch.Box}
	ran, err := sh.Run(ctx, command)
	saved := whole.Finish()
	blocked := launch.Blocked(ctx, ran.Output, boundary.ByOutside)
	result := Result{Text: ran.Output, Failed: ran.TimedOut || ran.ExitCode != 0}
	switch {
	case err != nil || ctx.Err() != nil:
		return result, cmp.Or(err, ctx.Err())
	case ran.TimedOut:
		result.summary = fmt.Sprint("timed out after ", timeout)
		result.Note = "The command " + result.summary + " and was stopped. Give a longer timeout if it needs one."
	case ran.ExitCode != 0:
		result.exitCode = &ran.ExitCode
		result.summary = fmt.Sprint("exit ", ran.ExitCode)
		result.Note = fmt.Sprint("Exit code: ", ran.ExitCode)
	default:
		result.exitCode = &ran.ExitCode
		saved = result.shortenPassing(sh, line, saved)
	}
	if blocked != "" && result.Failed {
		result.summary += " in the sandbox"
	}
	leftover := keepLeftover(sh, launch, ran.Left)
	result.Note = paragraphs(result.Note, blocked, leftover, saved, unsaved, userNote(consent))
	return result, nil
}
