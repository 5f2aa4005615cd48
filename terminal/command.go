package terminal

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentls/terminal/sandbox"
)

// maxLine keeps a command within Linux's limit on one argument.
const maxLine = 127 << 10

// Command is a line for bash.
type Command struct {
	Line, Dir string
	// Env is the command's whole environment.
	Env []string
	// Timeout is no limit when zero.
	Timeout time.Duration
	// Live, if set, gets plain text as it is written: at most about 30 calls a
	// second, a bounded amount in all, and none after Run returns.
	Live func(text string)
	// Whole, if set, gets all of the output as it is, also what Result leaves out. It must not fail.
	Whole io.Writer
	// Filter, if set, changes the output before any of it is cut. What it returns is closed at the end.
	Filter func(next io.Writer) io.WriteCloser
	// Input is the command's standard input.
	Input string
	// Box, if set, confines the command.
	Box *sandbox.Box
	// Deaf, if set, tells whether the shell would now ignore a request to end and go on. It is then killed first.
	Deaf func() bool
	// Started, if set, gets the command's process.
	Started func(*Process)
}

// Result is how a command ended.
type Result struct {
	// Output is the head and tail of stdout and stderr together, as plain, valid UTF-8.
	Output string
	// ExitCode is 128 plus the signal's number if one ended the command, as in a shell.
	ExitCode int
	TimedOut bool
	// Left is set if a confined command has left something running.
	Left *Leftover
}

// Run runs a command and returns when its shell exits. What that left in the
// background runs on until ctx ends or the Runner closes. If ctx ends first,
// Run returns its error along with the output so far.
func (r *Runner) Run(ctx context.Context, c Command) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	cmd, err := c.shell()
	if err != nil {
		return Result{}, err
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return Result{}, err
	}
	defer func() { _ = writer.Close() }()
	cmd.Stdout, cmd.Stderr = writer, writer
	process, err := r.StartIn(c.Box, cmd)
	if err != nil {
		return Result{}, errors.Join(err, reader.Close())
	}

	if c.Started != nil {
		c.Started(process)
	}

	// A background job may hold the pipe open for ever, so the output ends at a mark of ours instead.
	mark := []byte("\x00" + rand.Text())
	output, live := &excerpt{}, &feed{deliver: c.Live}
	copied := make(chan struct{})
	all := io.MultiWriter(output, live, cmp.Or(c.Whole, io.Discard))
	go func() {
		live.caught.Try(func() { c.copyFiltered(mark, all, reader) })
		close(copied)
		_, _ = io.Copy(io.Discard, reader) // spares that job a SIGPIPE
		_ = reader.Close()
	}()

	timedOut, err := process.await(ctx, c.Timeout, func() {
		if c.Deaf != nil && c.Deaf() {
			_ = cmd.Process.Kill() // It may have ended by itself.
		}
	})
	if _, markErr := writer.Write(mark); markErr != nil {
		_ = writer.Close()
	}
	<-copied
	left := process.settle()
	live.close()
	return Result{Output: output.String(), ExitCode: ExitCode(cmd.ProcessState), TimedOut: timedOut, Left: left}, err
}

// await waits for the child, and arranges the end of whatever it leaves behind.
func (p *Process) await(ctx context.Context, timeout time.Duration, beforeStop func()) (timedOut bool, err error) {
	var expired <-chan time.Time
	if timeout > 0 {
		expired = time.After(timeout)
	}
	select {
	case <-p.exited:
		if p.emptied != nil || p.running() { // A box tells by itself when it is empty.
			context.AfterFunc(ctx, p.Stop)
			return false, nil
		}
	case <-expired:
		timedOut = true
	case <-ctx.Done():
		err = ctx.Err()
	}
	beforeStop()
	p.Stop()
	<-p.exited
	return timedOut, err
}

// Check tells why a command cannot be run.
func (c Command) Check() error {
	if len(c.Line) > maxLine {
		return fmt.Errorf("the command is longer than %d KiB; write it to a script and run that", maxLine>>10)
	}
	if strings.Contains(c.Line, "\x00") {
		return errors.New(`the command holds a NUL byte; write it as an escape, as in printf '\0'`)
	}
	if info, err := os.Stat(c.Dir); err != nil || !info.IsDir() {
		return fmt.Errorf("the folder %s does not exist; restore it or start a session in another", c.Dir)
	}
	return nil
}

func (c Command) shell() (*exec.Cmd, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	shell, err := c.Shell()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(shell, "-c", "--", c.Line)
	cmd.Dir = c.Dir
	cmd.Env = slices.Concat(c.Env, Unattended(), []string{"PWD=" + c.Dir})
	if c.Input != "" {
		cmd.Stdin = strings.NewReader(c.Input)
		cmd.WaitDelay = grace
	}
	return cmd, nil
}

// Shell returns the program that would run the command.
func (c Command) Shell() (string, error) { return findShell(c.path()) }

// path returns the absolute folders on the command's PATH.
func (c Command) path() []string {
	for _, entry := range slices.Backward(c.Env) {
		if name, value, _ := strings.Cut(entry, "="); name == "PATH" || name == "Path" {
			return slices.DeleteFunc(filepath.SplitList(value), func(dir string) bool { return !filepath.IsAbs(dir) })
		}
	}
	return nil
}

// Unattended returns the variables that keep programs from waiting for a person.
// An editor fails instead of succeeding, so that nothing goes ahead with text that nobody wrote.
func Unattended() []string {
	return []string{
		"EDITOR=false", "VISUAL=false", "GIT_EDITOR=false", "GIT_SEQUENCE_EDITOR=false", "GIT_MERGE_AUTOEDIT=no",
		"PAGER=cat", "GIT_PAGER=cat", "MANPAGER=cat",
		"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "GCM_INTERACTIVE=never", "SSH_ASKPASS_REQUIRE=never",
		"DEBIAN_FRONTEND=noninteractive", "TERM=dumb", "NO_COLOR=1",
		"CDPATH=", // cd must go where the permission rules saw it go
	}
}

// firstProgram returns the first of these files that can be run.
func firstProgram(files []string) (string, bool) {
	for _, file := range files {
		if program, err := exec.LookPath(file); err == nil {
			return program, true
		}
	}
	return "", false
}
