package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"go.lsp.dev/uri"

	"agentls/internal/base/cut"
	"agentls/internal/base/logs"
	"agentls/internal/base/redact"
	"agentls/internal/base/rpc"
	"agentls/terminal"
	"agentls/terminal/sandbox"
)

// pipes are a process's standard streams, as one.
type pipes struct {
	io.ReadCloser
	io.WriteCloser
}

func (p pipes) Close() error { return errors.Join(p.WriteCloser.Close(), p.ReadCloser.Close()) }

// run starts the program, and returns how it has ended once it is gone.
func (s *server) run(runner *terminal.Runner) error {
	env := s.setup.ServerEnv()
	if s.env != nil {
		env = append(env, s.env(env)...)
	}
	var box *sandbox.Box
	if s.confined {
		box = s.setup.ServerBox(s.origin, s.root)
		defer box.Shared.Close()
		s.hidden = hiddenIn(box)
		env = env.With("TMPDIR", "/dev/shm").Without("GOTMPDIR") // That folder is the box's own.
	}
	var said terminal.Backlog
	log := logs.Stderr("language-"+s.name, func() []string { return redact.Secrets(s.setup.Rules.Env) })
	defer func() { _ = log.Close() }()
	cmd := exec.Command(s.program, s.command[1:]...)
	cmd.Dir, cmd.Env = s.root, env.With("PWD", s.root)
	cmd.Stderr = io.MultiWriter(&said, log)
	cmd.WaitDelay = time.Second
	child, streams, err := startPiped(runner, box, cmd)
	if err != nil {
		return err
	}
	slog.Info("language server started", "server", s.name, "root", s.root, "child", cmd.Process.Pid)
	s.conn = rpc.NewConn(streams)
	s.conn.Go(context.Background(), s.inbox.handle)
	go func() {
		_ = child.Wait() // Its state tells how it ended.
		s.stop(nil)
	}()

	if err = s.initialize(); err == nil {
		close(s.ready)
		select {
		case <-s.ctx.Done():
		case <-s.conn.Gone():
		}
	}
	s.stop(nil)
	_ = streams.WriteCloser.Close()
	child.Stop()
	_ = child.Wait()
	child.EndStrays()
	_ = s.conn.Close()
	<-s.conn.Done()
	slog.Info("language server ended", "server", s.name, "child", cmd.Process.Pid, "how", cmd.ProcessState)
	if refusal(err) {
		return err
	}
	lastWords := cut.Head(strings.TrimSpace(cut.LastLines(said.Take(), 2)), 300)
	return errors.New(cmp.Or(lastWords, cmd.ProcessState.String()))
}

func startPiped(runner *terminal.Runner, box *sandbox.Box, cmd *exec.Cmd) (*terminal.Process, pipes, error) {
	stdout, childOut, err := os.Pipe() // With a pipe of exec's, Wait would drop what is unread.
	if err != nil {
		return nil, pipes{}, err
	}
	defer func() { _ = childOut.Close() }()
	cmd.Stdout = childOut
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, pipes{}, errors.Join(err, stdout.Close())
	}
	streams := pipes{stdout, stdin}
	child, err := runner.StartIn(box, cmd)
	if err != nil {
		_ = streams.Close()
	}
	return child, streams, err
}

func (s *server) initialize() error {
	var result struct {
		Capabilities struct {
			DiagnosticProvider any `json:"diagnosticProvider"`
		} `json:"capabilities"`
	}
	root := uri.File(s.root)
	params := object{
		"processId":  nil, // In the sandbox it could not see ours, and would take us for dead.
		"clientInfo": object{"name": "agentls"}, "locale": "en", "capabilities": s.capabilities(),
		"rootUri": root, "workspaceFolders": []object{{"uri": root, "name": filepath.Base(s.root)}},
		"initializationOptions": s.options,
	}
	// What the server reads from here on is as new as this, or newer.
	s.disk.scan(s.ctx)
	if _, err := s.conn.Call(s.ctx, "initialize", params, &result); err != nil {
		return fmt.Errorf("initialize: %w", err)
	}
	s.inbox.change(func(h *heard) { h.pulls = h.pulls || result.Capabilities.DiagnosticProvider != nil })
	return s.conn.Notify(s.ctx, "initialized", object{})
}

func (s *server) capabilities() object {
	document := object{
		"synchronization": object{"didSave": true},
		"diagnostic":      object{"dynamicRegistration": true},
		"hover":           object{"contentFormat": []string{"markdown", "plaintext"}},
		"documentSymbol":  object{"hierarchicalDocumentSymbolSupport": true},
	}
	if s.check == nil { // Told this, typescript-language-server would check each open file at each change.
		document["publishDiagnostics"] = object{"versionSupport": true}
	}
	return object{
		"textDocument": document,
		"workspace": object{
			"configuration": true,
			// Without leave to move files, a server may send half of a rename that does.
			"workspaceEdit": object{
				"documentChanges": true, "resourceOperations": []string{"create", "rename", "delete"},
			},
			"didChangeWatchedFiles": object{"dynamicRegistration": true},
		},
		"window":       object{"workDoneProgress": true},
		"experimental": object{"serverStatusNotification": true},
	}
}
