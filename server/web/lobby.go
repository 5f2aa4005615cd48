package web

import (
	"context"
	"crypto/tls"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"agentls/internal/base/guarded"
	"agentls/internal/base/wake"
)

const (
	// lobbyPlaces bounds the connections that have shown no credential.
	lobbyPlaces = 128
	// lobbyGrace is how long each is sure of its place.
	lobbyGrace = 2 * time.Second
	// guessDelay is how long a wrong secret keeps its place, also if its sender hangs up.
	guessDelay = time.Second
	// handshakeTime bounds a request, and the frames up to the credential.
	handshakeTime = 10 * time.Second
	// patience is how long a browser may take over a ping, or over one piece of what is written to it.
	patience = 30 * time.Second
	piece    = 32 << 10
)

// lobby is a listener with a bounded number of places. When it is full, the oldest visitor makes way for the next.
// So places limit the rate of guesses, yet nobody is refused for what others have sent. A ban could not do that,
// since behind a proxy everybody has one address.
type lobby struct {
	net.Listener
	visitors guarded.Value[[]*visitor]
	// freed is raised when a place may have become free.
	freed wake.Signal
}

func newLobby(listener net.Listener) *lobby {
	return &lobby{Listener: listener, freed: wake.NewSignal()}
}

func (l *lobby) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	for oldest := l.oldestIfFull(); oldest != nil; oldest = l.oldestIfFull() {
		select {
		case <-l.freed:
		case <-time.After(time.Until(oldest.arrived.Add(lobbyGrace))):
			if oldest.leaveLobby() {
				_ = oldest.Close()
			}
		}
	}
	v := &visitor{Conn: conn, lobby: l, arrived: time.Now()}
	l.visitors.With(func(all *[]*visitor) { *all = append(*all, v) })
	return v, nil
}

// Close also sends the visitors away, and waits for none of them.
func (l *lobby) Close() error {
	for _, v := range guarded.Get(&l.visitors, func(all *[]*visitor) []*visitor { return slices.Clone(*all) }) {
		_ = v.Close()
	}
	return l.Listener.Close()
}

func (l *lobby) oldestIfFull() *visitor {
	return guarded.Get(&l.visitors, func(all *[]*visitor) *visitor {
		if len(*all) < lobbyPlaces {
			return nil
		}
		return (*all)[0]
	})
}

// slowGuess holds back the answer to a wrong secret.
func (s *site) slowGuess() {
	select {
	case <-time.After(guessDelay):
	case <-s.ctx.Done():
	}
}

// visitor is a connection beneath its TLS, if it has any.
type visitor struct {
	net.Conn
	lobby   *lobby
	arrived time.Time
	// heard is when bytes came last, as the time since it arrived.
	heard   atomic.Int64
	writing sync.Mutex
}

// leaveLobby gives up its place, and reports whether it had one.
func (v *visitor) leaveLobby() (had bool) {
	v.lobby.visitors.With(func(all *[]*visitor) {
		if i := slices.Index(*all, v); i >= 0 {
			*all, had = slices.Delete(*all, i, i+1), true
		}
	})
	v.lobby.freed.Raise()
	return had
}

func (v *visitor) lastHeard() time.Time { return v.arrived.Add(time.Duration(v.heard.Load())) }

func (v *visitor) Read(p []byte) (int, error) {
	n, err := v.Conn.Read(p)
	if n > 0 {
		v.heard.Store(int64(time.Since(v.arrived)))
	}
	return n, err
}

// Write fails once the other side takes nothing, and not because a slow network needs long for much.
func (v *visitor) Write(p []byte) (written int, err error) {
	v.writing.Lock()
	defer v.writing.Unlock()
	for part := range slices.Chunk(p, piece) {
		_ = v.SetWriteDeadline(time.Now().Add(patience))
		n, err := v.Conn.Write(part)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, v.SetWriteDeadline(time.Time{})
}

func (v *visitor) Close() error {
	v.leaveLobby()
	return v.Conn.Close()
}

type visitorKey struct{}

func withVisitor(ctx context.Context, conn net.Conn) context.Context {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	return context.WithValue(ctx, visitorKey{}, conn)
}

func visitorOf(request context.Context) *visitor {
	return request.Value(visitorKey{}).(*visitor) //nolint:forcetypeassert // Every connection is the lobby's.
}
