package web

import (
	"bufio"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"testing/synctest"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"agentls/internal/base/environ"
	"agentls/internal/base/rpc"
	"agentls/server/api"
	"agentls/server/daemon"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	goleak.VerifyTestMain(m)
}

// rig is a page whose server repeats each frame, and the means to be its browser.
type rig struct {
	*testing.T
	*Page
	env   environ.Env
	files fstest.MapFS
	// origin and host are what the browser sends. Whatever they say, it reaches this page alone.
	origin, host string
	tls          *tls.Config
	dial         func() (net.Conn, error)
}

func newRig(t *testing.T) *rig {
	r := &rig{T: t, env: environ.Env{"HOME=" + t.TempDir()}, files: fstest.MapFS{
		"index.html": {Data: []byte("<p>" + strings.Repeat("The page. ", 100))}, "page.js": {Data: []byte("go()")},
	}}
	r.configure("")
	r.restart()
	r.dial = func() (net.Conn, error) {
		_, address, _ := strings.Cut(r.site.Load().local, "://")
		return net.Dial("tcp", address)
	}
	return r
}

// inBubble runs a test on synctest's clock, against a listener in memory.
func inBubble(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r, listener := newRig(t), &memory{conns: make(chan net.Conn), closed: make(chan struct{})}
		r.dial = listener.dial
		s := &site{page: r.Page, origin: "http://127.0.0.1:1", local: "http://127.0.0.1:1"}
		var err error
		s.plan.address, err = parseAddress("127.0.0.1:0")
		require.NoError(t, err)
		s.unlock, err = r.devices().lock()
		require.NoError(t, err)
		s.serve(listener)
		r.site.Store(s)
		test(r)
	})
}

type memory struct {
	conns   chan net.Conn
	closed  chan struct{}
	closing sync.Once
}

func (m *memory) Addr() net.Addr { return &net.TCPAddr{} }

func (m *memory) Close() error {
	m.closing.Do(func() { close(m.closed) })
	return nil
}

func (m *memory) Accept() (net.Conn, error) {
	select {
	case conn := <-m.conns:
		return conn, nil
	case <-m.closed:
		return nil, net.ErrClosed
	}
}

func (m *memory) dial() (net.Conn, error) {
	ours, theirs := net.Pipe()
	select {
	case m.conns <- theirs:
		return ours, nil
	case <-m.closed:
		return nil, net.ErrClosed
	}
}

// restart stands for a new daemon on the same data folder.
func (r *rig) restart() {
	if r.Page != nil {
		r.Close()
	}
	r.Page = &Page{Files: func() fs.FS { return r.files }, DataDir: r.env.DataDir(), PolicyDir: r.TempDir(), Serve: echo}
	r.Cleanup(r.Close)
}

func echo(ctx context.Context, transport io.ReadWriteCloser, _ daemon.Peer) error {
	left := make(chan struct{})
	go func() {
		defer close(left)
		for frames := bufio.NewReader(transport); ; {
			frame, err := rpc.ReadFrame(frames)
			if err != nil {
				break
			}
			fmt.Fprintf(transport, "Content-Length: %d\r\n\r\n%s", len(frame), frame)
		}
	}()
	select {
	case <-left:
	case <-ctx.Done():
	}
	return transport.Close()
}

func (r *rig) write(path, content string) {
	require.NoError(r, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(r, os.WriteFile(path, []byte(content), 0o600))
}

// configure sets the [web] table. Unless that says otherwise, the page takes a free port.
func (r *rig) configure(table string) {
	if !strings.Contains(table, "listen") {
		table += "\nlisten = '127.0.0.1:0'"
	}
	r.write(filepath.Join(r.env.ConfigDir(), "config.toml"), "[web]\n"+table)
}

func (r *rig) tryLink() (api.Link, error) { return r.Link(daemon.Peer{Cwd: "/work", Env: r.env}) }

// link makes one, points the browser at it, and returns its secret.
func (r *rig) link() string {
	link, err := r.tryLink()
	require.NoError(r, err)
	origin, secret, _ := strings.Cut(link.URL, "/#link=")
	r.origin = origin
	_, r.host, _ = strings.Cut(origin, "://")
	return secret
}

func (r *rig) client() *http.Client {
	return &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext:       func(context.Context, string, string) (net.Conn, error) { return r.dial() },
			DisableKeepAlives: true, DisableCompression: true, TLSClientConfig: r.tls,
		},
	}
}

func (r *rig) address(path string) string {
	if r.tls != nil {
		return "https://" + r.host + path
	}
	return "http://" + r.host + path
}

func (r *rig) headers(pairs ...string) http.Header {
	header := http.Header{}
	if r.origin != "" {
		header.Set("Origin", r.origin)
	}
	for i := 0; i < len(pairs); i += 2 {
		header.Set(pairs[i], pairs[i+1])
	}
	return header
}

type reply struct {
	status int
	header http.Header
	body   string
}

func (r *rig) request(method, path, body string, headers ...string) reply {
	request, err := http.NewRequest(method, r.address(path), strings.NewReader(body))
	require.NoError(r, err)
	request.Header = r.headers(headers...)
	response, err := r.client().Do(request)
	require.NoError(r, err)
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body) // A refusal may end in a reset.
	return reply{response.StatusCode, response.Header, string(text)}
}

func (r *rig) tryPair(secret string, headers ...string) reply {
	return r.request("POST", "/pair", fmt.Sprintf(`{"link": %q}`, secret), headers...)
}

// phone is what a browser keeps.
type phone struct{ DeviceID, Credential string }

func (r *rig) pairBy(secret string, headers ...string) (p phone) {
	got := r.tryPair(secret, headers...)
	require.Equal(r, http.StatusOK, got.status, got.body)
	require.NoError(r, json.Unmarshal([]byte(got.body), &p))
	return p
}

func (r *rig) pair() phone { return r.pairBy(r.link()) }

// tab is a socket that is read all the time, as a browser's is.
type tab struct {
	*testing.T
	*websocket.Conn
	frames chan string
	end    error
}

func (r *rig) dialSocket(options websocket.DialOptions) (*websocket.Conn, error) {
	options.HTTPClient, options.HTTPHeader = r.client(), r.headers()
	conn, _, err := websocket.Dial(r.Context(), r.address("/socket"), &options) //nolint:bodyclose // Dial does that.
	return conn, err
}

func (r *rig) open(options websocket.DialOptions) *tab {
	conn, err := r.dialSocket(options)
	require.NoError(r, err)
	conn.SetReadLimit(-1)
	r.Cleanup(func() { _ = conn.CloseNow() })
	t := &tab{T: r.T, Conn: conn, frames: make(chan string, 100)}
	go func() {
		defer close(t.frames)
		for {
			var frame []byte
			if _, frame, t.end = conn.Read(context.Background()); t.end != nil {
				return
			}
			t.frames <- string(frame)
		}
	}()
	return t
}

func (r *rig) socket() *tab { return r.open(websocket.DialOptions{}) }

func (t *tab) say(format string, args ...any) *tab {
	_ = t.Write(t.Context(), websocket.MessageText, fmt.Appendf(nil, format, args...)) // What is heard next tells.
	return t
}

func (t *tab) hear() string {
	t.Helper()
	frame, open := <-t.frames
	if !open {
		require.NoError(t, t.end)
	}
	return frame
}

// closed waits for the end, before which nothing more may come.
func (t *tab) closed() farewell {
	t.Helper()
	require.Empty(t, <-t.frames)
	return farewell(websocket.CloseStatus(t.end))
}

func (t *tab) challenge(p phone) *tab {
	return t.say(`{"deviceId": %q, "challenge": "abc"}`, p.DeviceID)
}

// checkProof works the proof out as the wire's description has it.
func (t *tab) checkProof(p phone) *tab {
	t.Helper()
	key := sha256.Sum256([]byte(p.Credential))
	mac := hmac.New(sha256.New, key[:])
	mac.Write([]byte("abc"))
	require.JSONEq(t, fmt.Sprintf(`{"proof": %q}`, hex.EncodeToString(mac.Sum(nil))), t.hear())
	return t
}

// show goes through the handshake up to the credential.
func (t *tab) show(p phone) *tab {
	t.Helper()
	return t.challenge(p).checkProof(p).say(`{"credential": %q}`, p.Credential)
}

func (t *tab) enter(p phone) *tab {
	t.Helper()
	require.Contains(t, t.show(p).hear(), `"environment"`)
	return t.works()
}

func (t *tab) works() *tab {
	t.Helper()
	require.Equal(t, `"ünï"`, t.say(`"ünï"`).hear())
	return t
}

func (r *rig) connect(p phone) *tab { return r.socket().enter(p) }

func (r *rig) status() api.Web {
	status, err := r.Status()
	require.NoError(r, err)
	return status
}
