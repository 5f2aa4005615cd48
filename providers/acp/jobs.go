package acp

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"
	"mvdan.cc/sh/v3/syntax"

	"agentls/internal/base/bug"
	"agentls/internal/base/cut"
	"agentls/internal/base/guarded"
	"agentls/session"
	"agentls/session/policy"
	"agentls/session/shell"
	"agentls/session/state"
	"agentls/terminal"
)

// job is a command that runs for an agent, which ACP calls a terminal.
type job struct {
	stop   context.CancelFunc
	forget func()
	limit  int
	done   chan struct{} // Closed once code is set.
	code   int64
	text   guarded.Value[string]
}

func (x *exchange) startJob(ctx context.Context, asked sdk.CreateTerminalRequest) (any, error) {
	line := asked.Command
	if len(asked.Args) > 0 {
		line = commandLine(append([]string{asked.Command}, asked.Args...))
	}
	// Folder and variables are part of the line, so that the rules and the person see them.
	for _, variable := range slices.Backward(asked.Env) {
		line = "export " + commandLine([]string{variable.Name + "=" + variable.Value}) + "; " + line
	}
	line = x.inFolder(orZero(asked.Cwd), line)
	// ACP cannot ask to leave the sandbox. An agent does so by asking permission first, or by trying a line again.
	x.mu.Lock()
	outside := x.blockedLines[line] || x.allowed[policy.Action{Kind: policy.Shell, Target: line}]
	x.mu.Unlock()
	launch := x.turn.Shell.Launch(line, outside)
	tool := state.Tool{Name: "shell", Kind: state.ToolCommand, Title: line, Outside: launch.Outside}
	run, err := x.authorize(ctx, tool, session.RequestFor(launch))
	if err != nil {
		return nil, err
	}

	c := x.conversation
	id := sdk.TerminalId(rand.Text())
	jobCtx, stop := context.WithCancel(x.turnCtx)
	limit := max(int(orZero(asked.OutputByteLimit)), 0)
	j := &job{stop: stop, limit: cmp.Or(limit, maxOutput), done: make(chan struct{})}
	j.forget = func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.jobs, id)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.jobs[id] = j
	go func() { _ = bug.Contain("an agent's command", func() { j.run(jobCtx, x, line, launch, run) }) }()
	return sdk.CreateTerminalResponse{TerminalId: id}, nil
}

func (j *job) run(ctx context.Context, x *exchange, line string, launch shell.Launch, shown *session.ToolRun) {
	defer close(j.done)
	// ACP does not tell a server from a command that is waited for. One that runs on is taken for a server.
	defer time.AfterFunc(time.Second, launch.Detach).Stop()
	result, err := x.turn.Shell.Run(ctx, terminal.Command{Line: line, Box: launch.Box, Live: func(more string) {
		if shown != nil {
			shown.Output(more)
		}
		j.text.With(func(text *string) { *text = tail(*text+more, maxOutput) })
	}})
	if err != nil && ctx.Err() == nil {
		result = terminal.Result{Output: err.Error(), ExitCode: 127}
	}
	advice := ""
	const wayOut = "If the task needs that, run the very same command again, and the user is asked."
	if blocked := launch.Blocked(ctx, result.Output, wayOut); blocked != "" {
		advice = "\n" + blocked
		x.mu.Lock()
		x.blockedLines[line] = true
		x.mu.Unlock()
	}
	j.text.With(func(text *string) { *text = result.Output + advice })
	j.code = int64(result.ExitCode)
	if shown == nil {
		return
	}
	status := state.ItemDone
	shown.Describe(func(tool *state.Tool) {
		tool.ExitCode = &result.ExitCode
		if result.ExitCode != 0 {
			status = state.ItemFailed
			tool.Summary = fmt.Sprint("exit ", result.ExitCode)
		}
	})
	shown.Finish(status, result.Output)
}

func (j *job) output(context.Context) (any, error) {
	var reply sdk.TerminalOutputResponse
	select {
	case <-j.done:
		reply.ExitStatus = &sdk.TerminalExitStatus{ExitCode: &j.code}
	default:
	}
	text := j.soFar()
	reply.Output = cut.Tail(text, j.limit)
	reply.Truncated = len(text) > j.limit
	return reply, nil
}

func (j *job) soFar() string { return guarded.Get(&j.text, func(text *string) string { return *text }) }

func (j *job) wait(ctx context.Context) (any, error) {
	select {
	case <-j.done:
		return sdk.WaitForTerminalExitResponse{ExitCode: &j.code}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (j *job) kill(context.Context) (any, error) {
	j.stop()
	<-j.done
	return struct{}{}, nil
}

func (j *job) release(ctx context.Context) (any, error) {
	j.forget()
	return j.kill(ctx)
}

func onJob(handle func(*job, context.Context) (any, error)) handler {
	return func(ctx context.Context, c *conversation, params json.RawMessage) (any, error) {
		id, _ := field[sdk.TerminalId](params, "terminalId")
		if j := c.job(id); j != nil {
			return handle(j, ctx)
		}
		return nil, sdk.NewRequestError(codeNotFound, "there is no such terminal", nil)
	}
}

func (c *conversation) job(id sdk.TerminalId) *job {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.jobs[id]
}

// jobOutput returns the output of the jobs that a call's content refers to.
func (c *conversation) jobOutput(content []sdk.ToolCallContent) (output string) {
	for _, entry := range content {
		if j := c.job(orZero(entry.Terminal).TerminalId); j != nil {
			output += j.soFar()
		}
	}
	return output
}

// inFolder returns a line that, from the session's folder, runs another in dir.
func (x *exchange) inFolder(dir, line string) string {
	dir = x.turn.Files.Resolve(cmp.Or(dir, "."))
	if dir == x.turn.Cwd {
		return line
	}
	if strings.ContainsAny(line, ";&|\n") {
		line = "{ " + line + "\n}"
	}
	return commandLine([]string{"cd", dir}) + " && " + line
}

// commandLine returns the line that runs these words. For `bash -c SCRIPT` and the like, that is the script.
func commandLine(words []string) string {
	shells := []string{"bash", "/bin/bash", "sh", "/bin/sh"}
	if len(words) == 3 && slices.Contains(shells, words[0]) && (words[1] == "-c" || words[1] == "-lc") {
		return words[2]
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		// Only a NUL cannot be quoted, and no argument can hold one.
		quoted[i], _ = syntax.Quote(strings.ReplaceAll(word, "\x00", ""), syntax.LangBash)
	}
	return strings.Join(quoted, " ")
}
