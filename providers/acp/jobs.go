package acp

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"
	"mvdan.cc/sh/v3/syntax"

	"agentls/internal/base/bug"
	"agentls/internal/base/cut"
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

	mu   sync.Mutex
	text string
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
	// ACP has no way to ask for outside but to ask permission first, or to try again.
	x.mu.Lock()
	outside := x.hindered[line] || x.allowed[policy.Action{Kind: policy.Shell, Target: line}]
	x.mu.Unlock()
	launch := x.turn.Shell.Launch(line, outside)
	run, err := x.authorize(ctx, state.Tool{Name: "shell", Kind: state.ToolCommand, Title: line, Outside: launch.Outside}, session.RequestFor(launch))
	if err != nil {
		return nil, err
	}

	c, id := x.conversation, sdk.TerminalId(rand.Text())
	lasting, stop := context.WithCancel(x.lasting)
	j := &job{stop: stop, limit: cmp.Or(max(int(orZero(asked.OutputByteLimit)), 0), maxOutput), done: make(chan struct{})}
	j.forget = func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.jobs, id)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.jobs[id] = j
	go func() { _ = bug.Contain("an agent's command", func() { j.run(lasting, x, line, launch, run) }) }()
	return sdk.CreateTerminalResponse{TerminalId: id}, nil
}

func (j *job) run(ctx context.Context, x *exchange, line string, launch shell.Launch, shown *session.ToolRun) {
	defer close(j.done)
	// ACP does not tell a server from a command that is waited for. One that runs on is taken for a server.
	defer time.AfterFunc(time.Second, launch.Detach).Stop()
	result, err := x.turn.Shell.Run(ctx, terminal.Command{Line: line, Box: launch.Box, Live: func(text string) {
		if shown != nil {
			shown.Output(text)
		}
		j.mu.Lock()
		defer j.mu.Unlock()
		j.text = tail(j.text+text, maxOutput)
	}})
	if err != nil && ctx.Err() == nil {
		result = terminal.Result{Output: err.Error(), ExitCode: 127}
	}
	advice := ""
	const wayOut = "If the task needs that, run the very same command again, and the user is asked."
	if blocked := launch.Blocked(ctx, result.Output, wayOut); blocked != "" {
		advice = "\n" + blocked
		x.mu.Lock()
		x.hindered[line] = true
		x.mu.Unlock()
	}
	j.mu.Lock()
	j.text, j.code = result.Output+advice, int64(result.ExitCode)
	j.mu.Unlock()
	if shown == nil {
		return
	}
	status := state.ItemDone
	shown.Describe(func(tool *state.Tool) {
		if tool.ExitCode = &result.ExitCode; result.ExitCode != 0 {
			status, tool.Summary = state.ItemFailed, fmt.Sprint("exit ", result.ExitCode)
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
	reply.Output, reply.Truncated = cut.Tail(text, j.limit), len(text) > j.limit
	return reply, nil
}

func (j *job) soFar() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text
}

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
	if dir = x.turn.Files.Resolve(cmp.Or(dir, ".")); dir == x.turn.Cwd {
		return line
	}
	if strings.ContainsAny(line, ";&|\n") {
		line = "{ " + line + "\n}"
	}
	return commandLine([]string{"cd", dir}) + " && " + line
}

// commandLine returns the line that runs these words. Of a shell with a script, that is the script.
func commandLine(words []string) string {
	if len(words) == 3 && slices.Contains([]string{"bash", "/bin/bash", "sh", "/bin/sh"}, words[0]) && (words[1] == "-c" || words[1] == "-lc") {
		return words[2]
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		// Only a NUL cannot be quoted, and no argument can hold one.
		quoted[i], _ = syntax.Quote(strings.ReplaceAll(word, "\x00", ""), syntax.LangBash)
	}
	return strings.Join(quoted, " ")
}
