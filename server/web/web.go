// Package web lets browsers in: it serves the page, trades a link for a credential, and turns a WebSocket that has
// shown one into an ordinary connection. docs/web-safety.md has the promises that it keeps.
package web

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"

	"agentls/internal/base/problem"
	"agentls/internal/base/settings"
	"agentls/server/api"
	"agentls/server/daemon"
)

// Page turns the page on and off. While it is off it holds nothing, and nothing runs.
type Page struct {
	// Files returns what is served.
	Files   func() fs.FS
	DataDir string
	// PolicyDir holds the administrator's policy.
	PolicyDir string
	// Serve serves one browser until it leaves or ctx ends, and closes the transport.
	Serve func(ctx context.Context, transport io.ReadWriteCloser, peer daemon.Peer) error

	// turning is held by whatever turns the page on or off, or relies on its staying so.
	turning sync.Mutex
	site    atomic.Pointer[site]
	closed  bool
}

// Link makes a link. It first turns the page on for this client, unless it is on with the client's settings.
func (p *Page) Link(asker daemon.Peer) (api.Link, error) {
	p.turning.Lock()
	defer p.turning.Unlock()
	if p.closed {
		return api.Link{}, problem.Cancelled.Errorf("the server is stopping; ask again in a moment")
	}
	if err := checkPolicy(p.PolicyDir); err != nil {
		return api.Link{}, err
	}
	all, err := settings.Load(asker.Env, settings.Folder{}) // No project has a say in this.
	if err != nil {
		return api.Link{}, err
	}
	wanted, err := planOf(all.Web, asker.Env)
	if err != nil {
		return api.Link{}, err
	}
	s, remarks, err := p.turnOn(wanted, asker)
	if err != nil {
		return api.Link{}, err
	}
	link := s.newLink()
	link.Remarks = slices.Concat(remarks, s.remarks())
	if asker.Newer {
		link.Remarks = append(link.Remarks, "The version from before your upgrade serves for as long as the page is "+
			"on. To change that, run `agentls web stop` while no turn runs, and then `agentls web`.")
	}
	return link, nil
}

func (p *Page) turnOn(wanted plan, asker daemon.Peer) (s *site, remarks []string, err error) {
	if _, err := p.devices().list(); err != nil { // Or the person would learn of it on the phone.
		return nil, nil, err
	}
	before := p.site.Load()
	if before != nil && before.plan == wanted {
		return before, nil, nil
	}
	if before != nil {
		p.turnOff()
		remarks = append(remarks, "The [web] settings have changed, so the page has started again with the new ones.")
	}
	s, moved, err := p.open(wanted, asker)
	if err != nil && before != nil {
		return nil, nil, fmt.Errorf("the page is off now, since its settings have changed: %w", err)
	} else if err != nil {
		return nil, nil, err
	}
	if moved != "" {
		remarks = append(remarks, moved)
	}
	p.site.Store(s)
	return s, remarks, nil
}

func (p *Page) turnOff() {
	if s := p.site.Swap(nil); s != nil {
		s.close()
	}
}

func checkPolicy(dir string) error {
	policy, err := settings.LoadPolicy(dir)
	if err == nil && !policy.AllowWeb {
		return problem.Forbidden.Errorf("the policy in %s does not allow the web page; ask your administrator", dir)
	}
	return err
}

// URL returns where the page is, or "" while it is off. It never waits.
func (p *Page) URL() string {
	if s := p.site.Load(); s != nil {
		return s.origin + "/"
	}
	return ""
}

// Status tells whether the page is on, and lists the devices.
func (p *Page) Status() (api.Web, error) {
	status := api.Web{Devices: []api.Device{}}
	err := p.alone(func(s *site) error {
		known, err := p.devices().list()
		for _, d := range known {
			status.Devices = append(status.Devices, api.Device{
				ID: d.ID, Name: d.Name, AddedAt: d.AddedAt, SeenAt: d.SeenAt, Connected: s != nil && s.connected(d.ID),
			})
		}
		status.URL = p.URL()
		return err
	})
	return status, err
}

// Revoke deletes the credentials of devices and cuts them off. If one id is unknown, it changes nothing.
func (p *Page) Revoke(ids []string) error {
	return p.alone(func(s *site) error {
		if s == nil {
			return p.devices().revoke(ids)
		}
		return s.state.Try(func(in *inside) error {
			if err := p.devices().revoke(ids); err != nil {
				return err
			}
			for browser := range in.browsers {
				if slices.Contains(ids, browser.deviceID) {
					browser.end(revoked)
				}
			}
			return nil
		})
	})
}

// Stop turns the page off, and returns once every browser has been cut off.
func (p *Page) Stop() error {
	return p.alone(func(*site) error {
		p.turnOff()
		return nil
	})
}

// Close is Stop for good.
func (p *Page) Close() {
	p.turning.Lock()
	defer p.turning.Unlock()
	p.closed = true
	p.turnOff()
}

// alone runs work while no other process has the page on. The site is nil if this one has not either.
func (p *Page) alone(work func(*site) error) error {
	p.turning.Lock()
	defer p.turning.Unlock()
	s := p.site.Load()
	if s == nil {
		unlock, err := p.devices().lock()
		if err != nil {
			return err
		}
		defer unlock()
	}
	return work(s)
}

func (p *Page) devices() devices { return devices{p.DataDir} }
