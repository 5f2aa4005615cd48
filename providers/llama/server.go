package llama

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"sync/atomic"
	"time"

	"github.com/creack/pty"
	"github.com/tidwall/gjson"

	"agentls/providers/model"
	"agentls/terminal"
)

// pollInterval is the time between two looks at a server that is starting.
const pollInterval = 100 * time.Millisecond

// server is one llama-server process.
type server struct {
	spec        Spec
	origin, key string
	process     *terminal.Process
	log         log
	// ended is closed once the process is gone and its output read.
	ended  chan struct{}
	ready  atomic.Bool
	window atomic.Int64

	// Guarded by the lock of Servers.
	users int
	idle  *time.Timer
}

func start(runner *terminal.Runner, spec Spec) (*server, error) {
	port, err := freePort()
	if err != nil {
		return nil, spec.failed(err.Error())
	}
	// The server reports its downloads only to a terminal. On Windows a pipe has to do.
	output, screen, err := pty.Open()
	if err != nil {
		if output, screen, err = os.Pipe(); err != nil {
			return nil, spec.failed(err.Error())
		}
	}
	defer func() { _ = screen.Close() }()

	// The key keeps other users and web pages out.
	s := &server{spec: spec, origin: "http://127.0.0.1:" + port, key: rand.Text(), ended: make(chan struct{})}
	cmd := exec.Command(spec.program, "--jinja", "--host", "127.0.0.1", "--port", port)
	cmd.Args = append(cmd.Args, spec.arguments...)
	cmd.Env = spec.env.With("LLAMA_API_KEY", s.key)
	cmd.Stdout, cmd.Stderr = screen, screen
	if s.process, err = runner.Start(cmd); err != nil {
		return nil, spec.failed(errors.Join(err, output.Close()).Error())
	}
	go func() {
		defer close(s.ended)
		s.log.read(output)
		_ = output.Close()
	}()
	return s, nil
}

func freePort() (string, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return "", err
	}
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}

func (s Spec) failed(cause string) *model.Fault {
	return &model.Fault{
		Cause:  fmt.Sprintf("llama-server could not load %s (%s)", s.name, cause),
		Advice: "Check the name and the free memory, or pick another model with /model.",
	}
}

func (s *server) hasEnded() bool {
	select {
	case <-s.ended:
		return true
	default:
		return false
	}
}

// await returns once the model is loaded. There is no time limit, since a download has none.
func (s *server) await(ctx context.Context, progress func(string)) (Address, error) {
	for shown := ""; !s.ready.Load(); {
		if status := s.log.status(); status != shown {
			shown = status
			progress(status)
		}
		select {
		case <-ctx.Done():
			return Address{}, ctx.Err()
		case <-s.ended:
			s.process.Stop()
			return Address{}, s.spec.failed(s.log.cause(s.process.Wait()))
		case <-time.After(pollInterval):
		}
		if props, ok := s.props(ctx); ok {
			s.window.Store(gjson.GetBytes(props, "default_generation_settings.n_ctx").Int())
			s.ready.Store(true)
			progress("Ready")
		}
	}
	return Address{BaseURL: s.origin + "/v1", Key: s.key}, nil
}

// props returns the server's properties, which it refuses until the model is loaded.
func (s *server) props(ctx context.Context) ([]byte, bool) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.origin+"/props", nil)
	if err != nil {
		return nil, false
	}
	request.Header.Set("Authorization", "Bearer "+s.key)
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: 5 * time.Second}
	response, err := client.Do(request)
	if err != nil {
		return nil, false
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	return body, err == nil && response.StatusCode == http.StatusOK
}
