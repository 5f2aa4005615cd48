package mcp

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// spawn starts the server's program. The SDK's own way would not end its children, nor it with a killed daemon.
func (l *link) spawn() (_ sdk.Transport, release func(), err error) {
	s := l.server
	program := s.command[0]
	if !filepath.IsAbs(program) && filepath.Base(program) != program {
		program = filepath.Join(s.dir, program)
	}
	if program, err = s.env.LookPath(program); err != nil {
		return nil, func() {}, fmt.Errorf("cannot run %s; install it, or correct the command", s.command[0])
	}
	// The pipes of exec would be closed at the program's exit, with its last answer unread.
	theirInput, input, inputErr := os.Pipe()
	output, theirOutput, outputErr := os.Pipe()
	defer closeAll(theirInput, theirOutput)
	cmd := exec.Command(program, s.command[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = s.dir, s.env, time.Second
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirInput, theirOutput, &l.stderr
	release = func() { closeAll(input, output) }
	if err := errors.Join(inputErr, outputErr); err != nil {
		return nil, release, err
	}
	process, err := s.pool.runner.Start(cmd)
	if err != nil {
		return nil, release, err
	}
	return &sdk.IOTransport{Reader: output, Writer: input}, func() {
		closeAll(input)
		process.Stop()
		closeAll(output)
	}, nil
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
