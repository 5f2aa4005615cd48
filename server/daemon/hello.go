package daemon

import (
	"bufio"
	"encoding/json"
	"io"
	"net"
	"os"
	"strings"
	"time"

	"golang.org/x/mod/semver"
)

// A connection opens with one line of JSON each way: a hello and a greeting. For
// a client that is served, LSP's bytes follow, and then the daemon's end mark.
// Binaries of any age meet here, so fields may be added but never changed.
type hello struct {
	Purpose purpose `json:"wish"`
	Build   Build   `json:"build"`
	// PID counts only where the socket cannot tell.
	PID int    `json:"pid"`
	Cwd string `json:"cwd,omitzero"`
	// Env is joined by NULs, and is bytes because an environment need not be UTF-8.
	Env   []byte `json:"env,omitzero"`
	Agent string `json:"agent,omitzero"`
	Model string `json:"model,omitzero"`
	Mode  string `json:"mode,omitzero"`
}

type purpose string

const (
	toServe  purpose = "serve"
	toStatus purpose = "status"
	toStop   purpose = "stop"
)

type greeting struct {
	Status Status `json:"status"`
	// Leaving tells that the daemon is making way, and that the client is to start another.
	Leaving bool   `json:"leaving,omitzero"`
	Refusal string `json:"refusal,omitzero"`
}

// endMark is a byte that no JSON holds. It ends LSP's stream, and the text of Serve's error, if any, follows it.
const endMark = 0

// timeout bounds each wait for the other side. Only a stopped or stuck process takes so long.
const timeout = 30 * time.Second

// These are shorter because a person is waiting, and the daemon answers both at once.
const (
	statusTimeout = 5 * time.Second
	stopTimeout   = 10 * time.Second
)

func newHello(why purpose, build Build, p Peer) hello {
	return hello{
		Purpose: why, Build: build, PID: os.Getpid(),
		Cwd: p.Cwd, Env: []byte(strings.Join(p.Env, "\x00")), Agent: p.Agent, Model: p.Model, Mode: p.Mode,
	}
}

func (h hello) peer() Peer {
	env := strings.FieldsFunc(string(h.Env), func(r rune) bool { return r == 0 })
	return Peer{Cwd: h.Cwd, Env: env, Agent: h.Agent, Model: h.Model, Mode: h.Mode}
}

// Status describes the daemon.
type Status struct {
	Running   bool      `json:"running"`
	PID       int       `json:"pid,omitzero"`
	Version   string    `json:"version,omitzero"`
	StartedAt time.Time `json:"startedAt,omitzero"`
	Clients   int       `json:"clients"`
	// Busy tells whether a turn runs or waits.
	Busy   bool   `json:"busy"`
	Socket string `json:"socket,omitzero"`
	// Page is where the web page is, while it is on.
	Page string `json:"page,omitzero"`
}

// Build identifies a binary.
type Build struct {
	Version string    `json:"version"`
	Time    time.Time `json:"time"`
}

// ThisBuild identifies the running binary.
func ThisBuild(version string) Build {
	build := Build{Version: version}
	if path, err := os.Executable(); err == nil {
		if info, err := os.Stat(path); err == nil {
			build.Time = info.ModTime()
		}
	}
	return build
}

// newerThan compares two releases by version, and anything else by when it was built.
func (b Build) newerThan(other Build) bool {
	if b.released() && other.released() {
		return semver.Compare(b.Version, other.Version) > 0
	}
	return b.Time.After(other.Time)
}

func (b Build) released() bool {
	return semver.IsValid(b.Version) && !strings.ContainsAny(b.Version, "-+")
}

// link is a connection between a client and the daemon.
type link struct {
	*net.UnixConn
	// unread holds what arrived behind the opening line.
	unread *bufio.Reader
}

func newLink(conn *net.UnixConn) link { return link{conn, bufio.NewReader(conn)} }

func (l link) Read(p []byte) (int, error) { return l.unread.Read(p) }

func (l link) send(message any) error { return json.NewEncoder(l).Encode(message) }

func (l link) receive(message any, wait time.Duration) error {
	const maxLine = 16 << 20
	_ = l.SetReadDeadline(time.Now().Add(wait))
	defer func() { _ = l.SetReadDeadline(time.Time{}) }()
	var line []byte
	for {
		part, isPrefix, err := l.unread.ReadLine()
		if err != nil {
			return err
		}
		line = append(line, part...)
		if len(line) > maxLine {
			return io.ErrShortBuffer
		}
		if !isPrefix {
			return json.Unmarshal(line, message)
		}
	}
}
