package daemon

import (
	"crypto/rand"
	"net"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/testbed"
)

func TestAnotherUsersFolderAndConnectionAreRefused(t *testing.T) {
	const nobody = 65534
	dir := t.TempDir()
	if os.Geteuid() != 0 || os.Chown(dir, nobody, nobody) != nil {
		testbed.Skip(t, "only root can play another user")
	}
	_, err := listenIn(dir)
	assert.ErrorContains(t, err, "belongs to another user")

	// An abstract socket has no folder to keep anyone out.
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: "@" + rand.Text()})
	require.NoError(t, err)
	defer listener.Close()
	require.NoError(t, syscall.Seteuid(nobody))
	theirs, err := net.Dial("unix", listener.Addr().String())
	require.NoError(t, syscall.Seteuid(0))
	require.NoError(t, err)
	defer theirs.Close()
	conn, err := listener.AcceptUnix()
	require.NoError(t, err)
	defer conn.Close()
	_, err = peerProcess(conn)
	assert.ErrorContains(t, err, "belongs to user 65534")
}
