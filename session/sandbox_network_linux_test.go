package session_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/webport"
	"agentls/internal/dev/testbed"
	"agentls/session/state"
	"agentls/terminal/proxy"
)

func TestSandboxReachesNoServer(t *testing.T) {
	testbed.Need(t, "python3")
	b := newBoxed(t)
	dir, err := os.MkdirTemp("/tmp", "s") // Short enough for a socket.
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(dir)) })
	b.setenv("XDG_RUNTIME_DIR", dir+"/run")
	require.NoError(t, os.MkdirAll(b.client.Env.RuntimeDir(), 0o700))

	for _, address := range []string{"127.0.0.1:0", b.client.Env.RuntimeDir() + "/daemon", dir + "/run/bus", dir + "/tmux", "@" + dir} {
		network, connect := "unix", fmt.Sprintf("socket(AF_UNIX).connect('%s')", strings.Replace(address, "@", `\0`, 1))
		if strings.Contains(address, ":") {
			network = "tcp"
		}
		server, err := net.Listen(network, address)
		require.NoError(t, err)
		if tcp, ok := server.Addr().(*net.TCPAddr); ok {
			connect = fmt.Sprintf("create_connection(('127.0.0.1', %d))", tcp.Port)
		}
		line := `python3 -c "from socket import *; ` + connect + `"`
		b.unconfined(line)
		assert.Regexp(t, `(?s)^exit 1.*(ConnectionRefused|Permission|FileNotFound)Error`, b.turn(line), address)
		require.NoError(t, server.Close())
	}
	assert.Equal(t, "exit 0: lo\n", b.turn(`sed -n 's/ *\(.*\):.*/\1/p' /proc/net/dev | grep -x 'lo\|e.*\|w.*'`))
	assert.Contains(t, b.turn(fmt.Sprint("kill -0 ", os.Getpid())), "No such process")
}

// serve answers each request on an address with the name that it was asked for, and counts them.
func serve(t *testing.T, address string, secure bool) *atomic.Int32 {
	requests := &atomic.Int32{}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		fmt.Fprint(w, "<", r.Host, ">")
	}))
	require.NoError(t, server.Listener.Close())
	var err error
	server.Listener, err = net.Listen("tcp", address)
	require.NoError(t, err)
	if t.Cleanup(server.Close); secure {
		server.StartTLS()
	} else {
		server.Start()
	}
	return requests
}

func get(t *testing.T, port int) string {
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Get(fmt.Sprint("http://localhost:", port, "/page"))
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(body)
}

// offline returns a session in a network of the test's own, once the test runs there.
func offline(t *testing.T, variables ...string) (boxed, bool) {
	testbed.Need(t, "curl")
	if testbed.NeedSandbox(t); !testbed.Offline(t) {
		return boxed{}, false
	}
	testbed.Internet(t, testbed.Public+" a.example b.example c.example d.example pypi.org files.pythonhosted.org",
		"127.0.0.1 loop.example", "10.1.2.3 private.example")
	return newBoxed(t, variables...), true
}

func TestSandboxIsGivenNoPortOfTheWebPage(t *testing.T) {
	testbed.Need(t, "python3")
	b, ready := offline(t, "AGENTLS_WEB_LISTEN=127.0.0.1:8002")
	if !ready {
		return
	}
	data := b.client.Env.DataDir()
	require.NoError(t, os.MkdirAll(data+"/"+webport.Folder, 0o700))
	require.NoError(t, webport.Remember(data, 8000))
	require.NoError(t, webport.Remember(data, 8001))

	pages := []int{webport.Default, 8000, 8001, 8002}
	b.turn(fmt.Sprintf(`job python3 -c "import socket, time; `+
		`s = [socket.create_server(('127.0.0.1', p)) for p in (%d, 8000, 8001, 8002, 8003)]; time.sleep(600)"`, pages[0]))
	ports := b.await(func(s state.Snapshot) bool { return len(s.Session.Ports) == 5 }).Session.Ports
	for _, port := range ports[:4] {
		assert.NotContains(t, pages, port.Local)
	}
	assert.Equal(t, state.Port{Inside: 8003, Local: 8003}, ports[4])
}

func TestSandboxSharesItsServers(t *testing.T) {
	testbed.Need(t, "python3")
	b, ready := offline(t)
	if !ready {
		return
	}
	theirs := serve(t, "127.0.0.1:8001", false)
	b.unconfined("printf hello > page")
	b.fails("curl -sS localhost:8001")
	ports := func(want ...state.Port) {
		t.Helper()
		b.await(func(s state.Snapshot) bool { return fmt.Sprint(s.Session.Ports) == fmt.Sprint(want) })
	}

	b.turn("job python3 -m http.server -b 127.0.0.1 8000")
	ports(state.Port{Inside: 8000, Local: 8000})
	assert.Equal(t, "exit 0: hello", b.turn("curl -s localhost:8000/page"))
	assert.Equal(t, "hello", get(t, 8000))
	other := newBoxed(t)
	other.fails("curl -sS localhost:8000/page")

	b.works("python3 -m http.server -b ::1 8001 >/dev/null 2>&1 &")
	taken := b.await(func(s state.Snapshot) bool { return len(s.Session.Ports) == 2 }).Session.Ports[1]
	assert.Equal(t, "hello", get(t, taken.Local))
	assert.Zero(t, theirs.Load())
	assert.Equal(t, "<localhost:8001>", get(t, 8001), "the person's own server keeps its port")

	b.submit("/jobs stop 1")
	ports(taken)
	_, err := net.Dial("tcp", "127.0.0.1:8000")
	assert.Error(t, err)

	b.subscription.Close()
	assert.NoError(t, b.Context().Err(), "a server keeps its session open")
	assert.Equal(t, "hello", get(t, taken.Local))
}

func TestSandboxAsksOnceForEachHost(t *testing.T) {
	b, ready := offline(t, `AGENTLS_PERMISSIONS_DENY=["net(d.example)"]`)
	if !ready {
		return
	}
	requests := serve(t, testbed.Public+":80", false)
	serve(t, testbed.Public+":443", true)
	const both = "curl -s a.example & curl -s a.example; wait; curl -sk https://a.example"
	assert.Equal(t, "exit 0: <a.example><a.example><a.example>", b.answer(both, "Connect to a.example", state.OptionAllow))
	b.answer(both, "Connect to a.example", state.OptionAllowSession)
	b.works(both)
	assert.Equal(t, "exit 0: <pypi.org><files.pythonhosted.org>",
		b.answer("curl -s pypi.org files.pythonhosted.org", "Connect to pypi.org", state.OptionAllow))

	b.answer("curl -s b.example", "Connect to b.example", state.OptionAllowAlways)
	env := b.client.Env
	b.window = b.world.create()
	b.reconnect(env)
	assert.Equal(t, "exit 0: <b.example>", b.turn("curl -s B.example. | tr B b | sed 's/e.>/e>/'"))

	before := requests.Load()
	assert.Equal(t, "exit 0: The connection to c.example:80 failed: denied by the user.",
		b.answer("curl -sf c.example c.example | tail", "Connect to c.example", state.OptionDeny))
	assert.Contains(t, b.turn("curl -sf d.example | tail"), "denied by the rule net(d.example)")
	assert.Contains(t, b.turn("curl -sS --noproxy '*' b.example 2>&1 | tail"), "he sandbox")
	assert.Equal(t, before, requests.Load())
}

func TestSandboxKeepsAQuestionOpenForACommandThatGaveUp(t *testing.T) {
	b, ready := offline(t)
	if !ready {
		return
	}
	serve(t, testbed.Public+":80", false)
	b.unconfined("mkfifo go")
	b.submit("curl -s a.example & read < go; kill $!; wait")
	asked := b.awaitApproval()
	assert.Contains(t, asked.Command, "curl -s a.example")
	b.unconfined("echo > go; while pgrep -f 'curl -s a.exampl[e] &' >/dev/null; do :; done")
	require.NoError(t, b.Respond(asked.ID, state.Answer{OptionID: state.OptionAllow}))
	items := b.awaitIdle().Items
	assert.Contains(t, items[len(items)-1].Text, "Run it again")
	assert.Equal(t, "exit 0: <a.example>", b.turn("curl -s a.example"))
}

func TestSandboxTellsOfAHostThatAJobWantsBetweenTurns(t *testing.T) {
	b, ready := offline(t)
	if !ready {
		return
	}
	requests := serve(t, testbed.Public+":80", false)
	b.unconfined("mkfifo go done")
	b.turn("job read < go; curl -s a.example a.example > done; read < go")
	assert.Contains(t, b.unconfined("echo > go; cat done"), "nobody can be asked between turns")
	assert.Equal(t, 1, strings.Count(fmt.Sprint(transcript(b.catchUp())), "The rule net(a.example) allows it"))
	assert.Zero(t, requests.Load())
}

func TestSandboxKeepsARepositorysAlwaysRulesBetweenTurns(t *testing.T) {
	b, ready := offline(t)
	if !ready {
		return
	}
	serve(t, testbed.Public+":80", false)
	b.unconfined("git init -q; mkdir sub; mkfifo sub/go sub/done")
	b.answer("curl -s a.example", "Connect to a.example", state.OptionAllowAlways)
	env := b.client.Env
	b.world.cwd += "/sub"
	b.window = b.world.create()
	b.reconnect(env)
	b.turn("job read < go; curl -s a.example > done")
	assert.Equal(t, "<a.example>", b.unconfined("echo > sub/go; cat sub/done"))
}

func TestSandboxReachesThePersonsNetworkOnlyByARule(t *testing.T) {
	b, ready := offline(t, `AGENTLS_PERMISSIONS_ALLOW=["net(*)", "net(loop.example)", "net(private.example)"]`)
	if !ready {
		return
	}
	require.NoError(t, exec.Command("sh", "-c", "ip route add local 10.1.2.3 dev lo; for a in 169.254.7.7 198.51.100.9; do ip addr add $a dev lo; done").Run())
	requests := serve(t, ":8000", false)
	for _, host := range []string{"localhost", "127.0.0.2", "[::1]", "[::ffff:127.0.0.1]", "0.0.0.0", "loop.example", "private.example", "169.254.7.7", "198.51.100.9"} {
		assert.Contains(t, b.turn("curl -sf --noproxy '' -g "+host+":8000; curl -sfp --noproxy '' -g "+host+":8000"), "needs the allow rule net(", host)
	}
	assert.Zero(t, requests.Load())

	b.setenv("AGENTLS_PERMISSIONS_ALLOW", `["net(localhost:8000)", "net(private.example)", "net(10.1.2.3)"]`)
	assert.Equal(t, "exit 0: <localhost:8000><private.example:8000>", b.turn("curl -s localhost:8000 private.example:8000"))
	assert.Empty(t, b.catchUp().Session.Ports)
}

func TestSandboxGoesThroughThePersonsProxy(t *testing.T) {
	b, ready := offline(t, "HTTPS_PROXY=http://127.0.0.1:3128", "http_proxy=127.0.0.1:3128", `AGENTLS_PERMISSIONS_ALLOW=["net(*.example)"]`)
	if !ready {
		return
	}
	serve(t, testbed.Public+":80", false)
	serve(t, testbed.Public+":443", true)
	listener, err := net.Listen("tcp", "127.0.0.1:3128")
	require.NoError(t, err)
	defer listener.Close()
	go proxy.Serve(listener, func(_ context.Context, host string) (proxy.Route, error) {
		port := host[strings.LastIndex(host, ":"):]
		return proxy.Route{Addresses: []netip.AddrPort{netip.MustParseAddrPort(testbed.Public + port)}}, nil
	})
	assert.Equal(t, "exit 0: <far.example><far.example>", b.turn("curl -sk far.example https://far.example"), "only that proxy knows the name")
	assert.Contains(t, b.turn("curl -s private.example"), "needs the allow rule")
}
