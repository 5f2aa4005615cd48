package daemon

import (
	"bufio"
	"bytes"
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

	"agentls/internal/base/environ"
	"agentls/terminal"
)

// ReadyLine is what the daemon's command prints once clients can connect.
const ReadyLine = "ready"

// Client reaches the daemon of a peer's data folder.
type Client struct {
	Peer  Peer
	Build Build
	// Args make this binary call Run, and print ReadyLine or why it cannot.
	Args []string
}

// Forward pipes in and out to the daemon, which it starts if need be. It returns
// when the daemon ends the connection, which follows the end of in once the replies are out.
func (c Client) Forward(in io.Reader, out io.Writer) error {
	l, err := c.connect()
	if err != nil {
		return err
	}
	defer l.Close()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go func() {
		_, _ = io.Copy(l, in) // Either side's failure shows below.
		_ = l.CloseWrite()
		// The editor has left, and a frozen daemon must not keep this process for good.
		if Watch(ctx, c.Peer.Env, timeout) != nil {
			_ = l.Close()
		}
	}()
	buffer := make([]byte, 64<<10)
	for {
		n, readErr := l.Read(buffer)
		data, last, ended := bytes.Cut(buffer[:n], []byte{endMark})
		if _, err := out.Write(data); err != nil {
			return err
		}
		if ended {
			rest, _ := io.ReadAll(l) // The error is a reset, if the daemon left input unread.
			if message := string(last) + string(rest); message != "" {
				return errors.New(message)
			}
			return nil
		}
		if readErr != nil {
			slog.Warn("lost the daemon", "error", readErr)
			logs := c.Peer.Env.StateDir()
			return fmt.Errorf("lost the daemon; connect again, and if this recurs see the logs in %s", logs)
		}
	}
}

func (c Client) connect() (link, error) {
	dir := dataDirOf(c.Peer.Env)
	h := newHello(toServe, c.Build, c.Peer)
	l, _, err := dir.call(h, timeout)
	if !errors.Is(err, errAbsent) {
		return l, err
	}
	// Of many clients at once, one starts the daemon and the others find it running.
	unlock, err := dir.lock(startLock, timeout)
	if err != nil {
		return link{}, err
	}
	defer unlock()
	if l, _, err = dir.call(h, timeout); !errors.Is(err, errAbsent) {
		return l, err
	}
	if err := c.start(); err != nil {
		slog.Error("no daemon", "error", err)
		return link{}, err
	}
	l, _, err = dir.call(h, timeout)
	return l, err
}

// start starts a daemon that shares nothing with this process, and waits until it is ready.
func (c Client) start() error {
	binary, err := os.Executable()
	if err != nil {
		return fmt.Errorf("cannot start the daemon: %w", err)
	}
	cmd := exec.Command(binary, c.Args...)
	cmd.Dir = filepath.VolumeName(binary) + string(filepath.Separator)
	// Go would trust this client's certificates for every other.
	cmd.Env = c.Peer.Env.Without(terminal.Marker, "PWD", "SSL_CERT_FILE", "SSL_CERT_DIR")
	output, err := cmd.StdoutPipe()
	if err == nil {
		cmd.Stderr = cmd.Stdout
		err = startDetached(cmd)
	}
	if err != nil {
		return fmt.Errorf("cannot start the daemon: %w; try --standalone", err)
	}
	var said []string
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if lines.Text() == ReadyLine {
			_ = output.Close()
			go func() { _ = cmd.Wait() }() // leaves no zombie, should it end first
			return nil
		}
		said = append(said, strings.TrimPrefix(lines.Text(), "agentls: "))
	}
	_ = output.Close()
	if err := cmd.Wait(); len(said) == 0 {
		return fmt.Errorf("the daemon ended as it started (%w); see the logs in %s", err, c.Peer.Env.StateDir())
	}
	return fmt.Errorf("cannot start the daemon: %s", strings.Join(said, " "))
}

// StatusOf describes the daemon, and starts none.
func StatusOf(env environ.Env) (Status, error) {
	l, status, err := dataDirOf(env).call(newHello(toStatus, Build{}, Peer{}), statusTimeout)
	if errors.Is(err, errAbsent) {
		return Status{}, nil
	} else if err != nil {
		return Status{}, err
	}
	return status, l.Close()
}

// Stop ends the daemon, if one runs, and returns once it and its children are gone.
func Stop(env environ.Env) (Status, error) {
	dir := dataDirOf(env)
	if !dir.has(daemonLock) && !dir.has(startLock) { // No daemon has run here, and none is starting.
		return Status{}, nil
	}
	// This waits for a daemon that is starting, and holds off the clients that will want another.
	unlock, err := dir.lock(startLock, timeout)
	if err != nil {
		return Status{}, err
	}
	defer unlock()
	l, status, err := dir.call(newHello(toStop, Build{}, Peer{Env: env}), stopTimeout)
	if err == nil {
		_ = l.Close()
	} else if !errors.Is(err, errAbsent) {
		return Status{}, err
	}
	free, err := dir.lock(daemonLock, timeout)
	if err != nil {
		return Status{}, err
	}
	free()
	if status.Running && status.PID != os.Getpid() {
		awaitExit(status.PID)
	}
	return status, nil
}

// awaitExit waits briefly, since giving up its lock is the last thing that a daemon does.
func awaitExit(pid int) {
	for deadline := time.Now().Add(time.Second); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if _, running := inspect(pid); !running {
			return
		}
	}
}
