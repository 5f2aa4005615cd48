package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"agentls/internal/base/guarded"
	"agentls/internal/base/webport"
	"agentls/server/daemon"
	"agentls/session/state"
)

// site is the page while it is on.
type site struct {
	page *Page
	plan plan
	// origin is where links lead, and local is where it listens. They differ only if web.url is set.
	origin, local string
	// peer is what each browser is to the server.
	peer daemon.Peer
	// environment tells the person whose environment that is.
	environment string
	files       map[string]file
	server      *http.Server
	unlock      func()

	// ctx ends when the page is turned off.
	ctx  context.Context
	stop context.CancelCauseFunc
	// running counts the accepting goroutine and the browsers.
	running sync.WaitGroup
	// state's lock is also held over each change to the devices' file.
	state guarded.Value[inside]
}

// inside is who has been let in, or may be.
type inside struct {
	links    []link
	browsers map[*browser]bool
}

// open starts a site. It tells in a sentence if the port is not the one that the devices know.
func (p *Page) open(wanted plan, starter daemon.Peer) (s *site, moved string, err error) {
	s = &site{
		page: p, plan: wanted,
		// The starter's flags, and the task that was delegated to it, were meant for its own sessions.
		peer: daemon.Peer{
			Cwd: starter.Cwd, Env: starter.Env.Without(state.DelegateVariable),
			Standalone: starter.Standalone, Browser: true,
		},
		environment: fmt.Sprintf("Turns sent from the page use the environment, with its keys and PATH, "+
			"of the client that turned the page on in %s at %s.",
			starter.Cwd, time.Now().In(starter.Env.Zone()).Format("15:04 on 2 January")),
	}
	if s.files, err = loadFiles(p.Files()); err != nil {
		return nil, "", err
	}
	if s.unlock, err = p.devices().lock(); err != nil {
		return nil, "", err
	}
	listener, moved, err := wanted.listen(webport.Last(p.DataDir))
	if err != nil {
		s.unlock()
		return nil, "", err
	}
	address := listener.Addr().(*net.TCPAddr) //nolint:forcetypeassert // It listens on TCP.
	if err := webport.Remember(p.DataDir, address.Port); err != nil {
		_ = listener.Close()
		s.unlock()
		return nil, "", err
	}
	s.local = originOf(wanted.scheme(), address.IP.String(), strconv.Itoa(address.Port))
	s.origin = cmp.Or(wanted.public, s.local)
	s.serve(listener)
	slog.Info("the page is on", "address", s.local, "origin", s.origin)
	return s, moved, nil
}

func (s *site) serve(listener net.Listener) {
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	s.state.With(func(in *inside) { in.browsers = map[*browser]bool{} })
	s.server = &http.Server{
		Handler: s.routes(), ConnContext: withVisitor, DisableGeneralOptionsHandler: true,
		MaxHeaderBytes: maxHeaders, ReadTimeout: handshakeTime, IdleTimeout: handshakeTime,
		// Anybody can cause these, and could fill the log.
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
	}
	listener = newLobby(listener)
	if s.plan.certificate != "" {
		// It offers no HTTP/2, so a connection has one request at a time.
		listener = tls.NewListener(listener, &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: s.renewing()})
	}
	s.running.Go(func() { _ = s.server.Serve(listener) }) // It ends only when it is closed.
}

// renewing reads the certificate for each connection. While its two files are being replaced, the last pair serves.
func (s *site) renewing() func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	var last atomic.Pointer[tls.Certificate]
	load := func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		pair, err := s.plan.loadCertificate()
		if err == nil {
			last.Store(pair)
		} else if pair = last.Load(); pair == nil {
			return nil, err
		}
		return pair, nil
	}
	_, _ = load(nil) // The plan has been checked.
	return load
}

// close returns once no browser is served any more.
func (s *site) close() {
	s.state.With(func(*inside) { s.stop(turnedOff) }) // Under the lock, so that none is let in after it.
	_ = s.server.Close()
	s.running.Wait()
	s.unlock()
	slog.Info("the page is off")
}

// remarks are what the person should know of a link.
func (s *site) remarks() []string {
	remarks := []string{
		s.environment,
		"The page is off once the daemon has restarted. `agentls web` turns it on again, and the devices still count.",
	}
	if s.peer.Standalone {
		remarks[1] = "This client has a server of its own, so the page is off once it ends."
	}
	if u, err := url.Parse(s.local); err == nil && s.plan.public == "" && isLoopback(u.Hostname()) {
		remarks = append(remarks, fmt.Sprintf("This link works on this machine, or through `ssh -L %s:%s`. "+
			"A phone needs web.url: see docs/web-safety.md.", u.Port(), u.Host))
	}
	if s.plan.public != "" && s.plan.certificate == "" {
		remarks = append(remarks, fmt.Sprintf("Your proxy or tunnel must lead from %s to %s.", s.origin, s.local))
	}
	return remarks
}
