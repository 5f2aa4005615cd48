package sandbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"agentls/terminal/sandbox/inside"
)

// Shared is what a session's confined programs have in common: a loopback, a temporary folder and the
// layers over the caches. A small process holds their namespaces, from the first use until Close.
type Shared struct {
	layersDir, tempDir string

	mu     sync.Mutex
	holder *holder // Nil until it is needed.
	closed bool
}

// NewShared takes the folder that keeps a project's layers, and the one to make a temporary folder in.
func NewShared(layers, temp string) *Shared { return &Shared{layersDir: layers, tempDir: temp} }

// holder is the small process that keeps the namespaces alive. Its code is in package inside.
type holder struct {
	pid       int
	link      *os.File
	temporary string
	layers    *layers
}

// membership is what one program gets of Shared.
type membership struct {
	// prefix is the command that enters the namespaces. Go cannot, since it has several threads.
	prefix    []string
	temporary string
	proxy     net.Listener
	// caches tells which folder stands in for each.
	caches map[string]string
}

func (s *Shared) join(b Box) (m membership, err error) {
	if m.proxy, err = s.Listen(b, 0); err != nil {
		return m, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.holder == nil {
		return m, errors.Join(net.ErrClosed, m.proxy.Close())
	}
	nsenter, _ := b.program("nsenter")
	m.prefix = []string{
		nsenter, "--target", strconv.Itoa(s.holder.pid), "--user", "--mount", "--net", "--preserve-credentials", "--",
	}
	m.temporary = s.holder.temporary
	if m.caches, err = s.holder.layers.cover(s.holder, b.Caches); err == nil {
		err = os.MkdirAll(m.temporary, 0o700) // A command may have emptied /tmp.
	}
	if err != nil {
		return m, errors.Join(err, m.proxy.Close())
	}
	return m, nil
}

// open starts the holder, unless it runs and answers. It expects the lock.
func (s *Shared) open(b Box) (err error) {
	if s.closed {
		return net.ErrClosed
	}
	if s.holder != nil {
		if _, err := s.holder.ask(inside.Refresh); err == nil {
			return nil
		}
		s.holder.close()
	}
	s.holder, err = startHolder(b, s.layersDir, s.tempDir)
	return err
}

func startHolder(b Box, layersDir, tempDir string) (_ *holder, err error) {
	h := &holder{}
	defer func() {
		if err != nil {
			h.close()
		}
	}()
	if h.layers, err = claimLayers(layersDir); err != nil {
		return nil, err
	}
	if h.temporary, err = os.MkdirTemp(tempDir, "agentls-"); err != nil {
		return nil, err
	}
	if err = h.start(b); err != nil {
		return nil, err
	}
	return h, nil
}

func (h *holder) start(b Box) (err error) {
	bwrap, _ := b.program("bwrap")
	cmd := exec.Command(bwrap)
	start := starter{cmd}
	defer start.close()
	if h.link, err = start.link(); err != nil {
		return err
	}
	output, printed, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = output.Close() }()
	// The kernel writes the whole file system to disk as an overlay goes. With a process
	// namespace, bubblewrap leaves the wait for that to a process that is not our child.
	cmd.Args = append(cmd.Args, "--unshare-user", "--unshare-net", "--unshare-pid", "--cap-add", "ALL",
		"--dev-bind", "/", "/", "--info-fd", start.pass(printed), "--", selfPath, inside.Holder, h.temporary)
	cmd.Dir = "/"
	cmd.Env = []string{"GOMAXPROCS=1"}
	cmd.Stderr = printed
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	start.close()
	var info struct {
		PID int `json:"child-pid"`
	}
	decoder := json.NewDecoder(output)
	if err = decoder.Decode(&info); err == nil {
		_, err = h.ask(inside.Refresh)
	}
	h.pid = info.PID
	if err != nil {
		_ = h.link.Close()
		said, _ := io.ReadAll(io.MultiReader(decoder.Buffered(), output))
		return errors.New(cmp.Or(strings.TrimSpace(string(said)), err.Error()))
	}
	return nil
}

// ask makes one request, and returns its descriptor or -1.
func (h *holder) ask(words ...string) (int, error) {
	if _, err := h.link.WriteString(strings.Join(words, "\x00")); err != nil {
		return -1, fmt.Errorf("the sandbox's holder is gone: %w", err)
	}
	return receive(h.link)
}

// close ends the holder, which exits when its link does.
func (h *holder) close() {
	_ = h.link.Close()
	h.layers.release()
	_ = os.RemoveAll(h.temporary)
}

// Close ends the holder. Programs that still run keep their namespaces.
func (s *Shared) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.holder != nil {
		s.holder.close()
	}
	s.holder = nil
	s.closed = true
}
