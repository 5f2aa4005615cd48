package e2e_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/session/state"
)

func TestTheListHasThePortsOfAJobOutsideTheSandbox(t *testing.T) {
	testbed.Need(t, "python3")
	w := newWorld(t, scripted.Use("shell", scripted.Args{"command": "timeout 600 python3 serve.py", "until": "up"}), say("Up."))
	w.Configure("mode = 'auto'")
	w.Write("serve.py", `
import socket, time
server = socket.create_server(("127.0.0.1", 0))
client = socket.create_connection(server.getsockname())
open("port", "w").write(str(server.getsockname()[1]))
print("up", flush=True)
time.sleep(600)
`)
	s := w.session()
	s.Turn("serve")

	port, err := strconv.Atoi(strings.TrimSpace(w.Read("port")))
	require.NoError(t, err)
	rows := listTasks(s.Editor)
	require.Len(t, rows, 1)
	assert.Equal(t, []state.Port{{Inside: port, Local: port}}, rows[0].Session.Ports, "not the connection's own")
}
