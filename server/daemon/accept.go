package daemon

import (
	"cmp"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"agentls/internal/base/bug"
)

// caller is a connection that has said hello.
type caller struct {
	link
	hello     hello
	lineage   []int
	fromAgent bool
}

func (d *daemon) accept(listener *net.UnixListener) {
	for {
		conn, err := listener.AcceptUnix()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			slog.Error("cannot accept a client", "error", err)
			time.Sleep(time.Second) // out of file descriptors, most likely
			continue
		}
		go d.receive(newLink(conn))
	}
}

func (d *daemon) receive(l link) {
	c := caller{link: l}
	if err := bug.Catch("a greeting", func() error { return d.identify(&c) }); err != nil {
		slog.Warn("dropped a connection", "error", err)
		_ = l.Close()
		return
	}
	select {
	case d.arrivals <- c:
	case <-d.done:
		_ = l.Close()
	}
}

func (d *daemon) identify(c *caller) error {
	pid, err := peerProcess(c.UnixConn)
	if err != nil {
		return err
	}
	if err := c.receive(&c.hello, timeout); err != nil {
		return err
	}
	c.lineage = lineageOf(cmp.Or(pid, c.hello.PID))
	c.fromAgent = d.dir.startedByAgent(c.lineage, c.hello.peer().Env)
	return nil
}

// served is a link as the backend sees it: closing it leaves room for the end mark.
type served struct {
	link
	writing  sync.Mutex
	finished bool
	closing  sync.Once
}

func (s *served) Write(p []byte) (int, error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.finished {
		return 0, net.ErrClosed
	}
	return s.link.Write(p)
}

func (s *served) Close() error {
	s.closing.Do(func() { _ = s.SetDeadline(time.Now()) })
	return nil
}

func (s *served) finish(err error) {
	_ = s.Close()
	s.writing.Lock()
	defer s.writing.Unlock()
	s.finished = true
	message := []byte{endMark}
	if err != nil {
		message = append(message, err.Error()...)
	}
	_ = s.SetWriteDeadline(time.Now().Add(time.Second))
	_, _ = s.link.Write(message)
	_ = s.link.Close()
}
