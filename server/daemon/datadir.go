package daemon

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"agentls/internal/base/environ"
)

// dataDir is the folder in which clients find their daemon.
type dataDir string

// Files in the data folder.
const (
	daemonLock  = "daemon.lock" // held by the daemon all its life
	startLock   = "start.lock"  // held by the one client that starts or stops it
	addressFile = "daemon.json" // written by the holder of daemonLock
)

// Files names those in the data folder without which no daemon starts.
func Files() []string { return []string{daemonLock, startLock, addressFile} }

// address tells where the daemon listens. Clients cannot work that out, since
// a desktop and an ssh login may have different runtime folders.
type address struct {
	PID     int      `json:"pid"`
	Sockets []string `json:"sockets"`
}

func dataDirOf(env environ.Env) dataDir { return dataDir(env.DataDir()) }

func (dir dataDir) path(name string) string { return filepath.Join(string(dir), name) }

func (dir dataDir) has(name string) bool {
	_, err := os.Stat(dir.path(name))
	return err == nil
}

// address returns the latest daemon's address, which may be stale or empty.
func (dir dataDir) address() (a address) {
	if data, err := os.ReadFile(dir.path(addressFile)); err == nil {
		_ = json.Unmarshal(data, &a) // A half-written one counts as none.
	}
	return a
}

// lock waits for a lock, which the kernel frees if this process dies.
func (dir dataDir) lock(name string, wait time.Duration) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(dir.path(name)), 0o700); err != nil {
		return nil, dir.unusable(err)
	}
	lock := flock.New(dir.path(name))
	taken := make(chan error, 1)
	go func() { taken <- lock.Lock() }()
	select {
	case err := <-taken:
		if err != nil {
			return nil, dir.unusable(err)
		}
		return func() { _ = lock.Unlock() }, nil
	case <-time.After(wait):
		go func() { _ = lock.Unlock() }() // waits for Lock
		return nil, dir.stuck()
	}
}

func (dir dataDir) unusable(err error) error {
	return fmt.Errorf("cannot use the data folder: %w; make it writable, or set XDG_DATA_HOME", err)
}

var errStuck = errors.New("does not answer")

func (dir dataDir) stuck() error {
	return fmt.Errorf("the daemon (process %d) holds %s but %w; end that process, or use --standalone",
		dir.address().PID, dir, errStuck)
}

// listen opens the daemon's sockets and publishes their address. There are two
// where it can be, because a logout clears the runtime folder under a running turn.
func (dir dataDir) listen(env environ.Env) (listeners []*net.UnixListener, err error) {
	for _, stale := range dir.address().Sockets {
		if info, err := os.Lstat(stale); err == nil && info.Mode()&fs.ModeSocket != 0 {
			_ = os.Remove(stale)
		}
	}
	a := address{PID: os.Getpid()}
	// This is for when the other folders' paths are too long for a socket.
	short := filepath.Join(shortTempDir(), "agentls-"+strconv.Itoa(os.Getuid()))
	for _, folder := range []string{env.RuntimeDir(), string(dir), short} {
		var listener *net.UnixListener
		if listener, err = listenIn(folder); err == nil {
			listeners = append(listeners, listener)
			a.Sockets = append(a.Sockets, listener.Addr().String())
		}
		if len(listeners) == 2 {
			break
		}
	}
	if len(listeners) == 0 {
		return nil, fmt.Errorf("cannot open a socket: %w; "+
			"set XDG_RUNTIME_DIR to a folder of your own with a short path", err)
	}
	data, _ := json.Marshal(a) // Numbers and strings always encode.
	if err := os.WriteFile(dir.path(addressFile), data, 0o600); err != nil {
		closeAll(listeners)
		return nil, dir.unusable(err)
	}
	return listeners, nil
}

func listenIn(dir string) (*net.UnixListener, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if err := makePrivate(dir); err != nil {
		return nil, err
	}
	return net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(dir, rand.Text()[:8]+".sock")})
}

func closeAll(listeners []*net.UnixListener) {
	for _, listener := range listeners {
		_ = listener.Close()
	}
}

// errAbsent tells that no daemon answers, or that it is leaving.
var errAbsent = errors.New("the daemon ended before it answered; try again, or use --standalone")

// call greets the daemon. One that is leaving has still told its status.
func (dir dataDir) call(h hello, wait time.Duration) (link, Status, error) {
	l, err := dir.dial()
	if err != nil {
		return link{}, Status{}, err
	}
	var reply greeting
	if err = l.send(h); err == nil {
		err = l.receive(&reply, wait)
	}
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		err = dir.stuck()
	case err != nil || reply.Leaving:
		err = errAbsent
	case reply.Refusal != "":
		err = errors.New(reply.Refusal)
	default:
		return l, reply.Status, nil
	}
	_ = l.Close()
	return link{}, reply.Status, err
}

func (dir dataDir) dial() (link, error) {
	for _, socket := range dir.address().Sockets {
		conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
		if err != nil {
			continue
		}
		// The hello holds the user's keys.
		if _, err := peerProcess(conn); err != nil {
			_ = conn.Close()
			return link{}, fmt.Errorf("will not use the socket %s: %w; "+
				"set XDG_DATA_HOME to a folder of your own", socket, err)
		}
		return newLink(conn), nil
	}
	return link{}, errAbsent
}
