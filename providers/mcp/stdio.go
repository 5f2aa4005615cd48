package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agentls/internal/logs"
	"agentls/terminal"
)

// spawn starts the server's program. The SDK's own way would not end its children, nor it with a killed daemon.
func (l *link) spawn() (_ sdk.Transport, release func(), err error) {
	s := l.server
	program, err := s.program()
	if err != nil {
		return nil, func() {}, err
	}
	// The pipes of exec would be closed at the program's exit, with its last answer unread.
	theirInput, input, inputErr := os.Pipe()
	output, theirOutput, outputErr := os.Pipe()
	defer closeAll(theirInput, theirOutput)
	cmd := exec.Command(program, s.command[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = s.dir, s.env, time.Second
	log := logs.Stderr("mcp-"+s.name, func() []string { return append(terminal.Secrets(s.env), s.values...) })
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirInput, theirOutput, io.MultiWriter(&l.stderr, log)
	release = func() { closeAll(input, output) }
	if err := errors.Join(inputErr, outputErr); err != nil {
		return nil, release, err
	}
	process, err := s.pool.runner.Start(cmd)
	if err != nil {
		return nil, release, err
	}
	return &sdk.IOTransport{Reader: newMessages(output, &l.stderr), Writer: input}, func() {
		closeAll(input)
		process.Stop()
		_ = log.Close()
		closeAll(output)
	}, nil
}

// maxMessage is the longest line that a server may write.
const maxMessage = 64 << 20

// messages reads a server's output without its banners and logs, at which the SDK would hang up.
type messages struct {
	io.Closer
	lines  *bufio.Scanner
	others io.Writer
	unread []byte
}

func newMessages(output io.ReadCloser, others io.Writer) *messages {
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, maxMessage)
	return &messages{Closer: output, lines: lines, others: others}
}

func (m *messages) Read(p []byte) (int, error) {
	for len(m.unread) == 0 {
		if !m.lines.Scan() {
			return 0, cmp.Or(m.lines.Err(), io.EOF)
		}
		if line := m.lines.Bytes(); bytes.Contains(line, []byte(`"jsonrpc"`)) && json.Valid(line) {
			m.unread = append(bytes.Clone(line), '\n')
		} else {
			_, _ = fmt.Fprintf(m.others, "%s\n", line)
		}
	}
	n := copy(p, m.unread)
	m.unread = m.unread[n:]
	return n, nil
}

func (s *spec) program() (string, error) {
	program := s.command[0]
	if !filepath.IsAbs(program) && filepath.Base(program) != program {
		program = filepath.Join(s.dir, program)
	}
	program, err := s.env.LookPath(program)
	if err != nil {
		return "", fmt.Errorf("cannot run %s; install it, or correct the command", s.command[0])
	}
	return program, nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close() // It may be nil, or closed by the SDK.
	}
}

// ended tells whether an error means that the other side is gone.
func ended(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, syscall.EPIPE) || errors.Is(err, sdk.ErrConnectionClosed)
}
