package acp

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"agentls/internal/base/problem"
	"agentls/providers/acp/needs"
	"agentls/session/boundary"
	"agentls/session/config"
	"agentls/session/state"
)

// place is where an agent's process runs. Outside the sandbox it has only a shortfall.
type place struct {
	boundary.Confinement
	needs *needs.Needs
	// working is set from the first tool call of a turn to its end.
	working *atomic.Bool
	// shortfall tells why the process is less confined than its mode promises, or is nil.
	shortfall error
}

// confine sets the launch's place. If a sandbox is possible but cannot be made, it fails and does not go
// without: an untrusted folder can bring deny rules that break the sandbox, and must gain nothing by them.
func (l *launch) confine(config config.Config, tools *bridge) error {
	n, known, shortfall := l.findNeeds(config)
	if n == nil {
		l.place.shortfall = shortfall
		return nil
	}
	address, err := tools.listen()
	if err != nil {
		return err
	}
	working := &atomic.Bool{}
	n.Name = l.label
	n.Hosts = append(n.Hosts, address)
	n.Working = working.Load

	if config.Mode == state.ModeEdit {
		shortfall = config.CheckSandbox()
		if !known {
			shortfall = fmt.Errorf("the files and hosts that %s needs are not known, "+
				"so it is only kept from secrets and from what rules deny", l.label)
		}
	}
	if shortfall != nil {
		config.Mode = state.ModeAsk
	}
	var confinement boundary.Confinement
	if config.Session != nil { // The doctor has none, and only asks whether the agent could start.
		confinement, err = config.Session.Confine(config, n.Agent)
	}
	if err != nil {
		return problem.BadSettings.Errorf("%s cannot run in the sandbox: %v. "+
			"Change what hides it, or set sandbox = false under [agents.%s].", l.label, err, l.name())
	}
	l.place = place{Confinement: confinement, needs: n, working: working, shortfall: shortfall}
	l.env = slices.Concat(l.env, n.Env)
	if confinement.Tight {
		l.env = slices.Concat(l.env, n.TightEnv)
	}
	return nil
}

// findNeeds returns what the agent needs, and whether that is all of it. The error tells why it cannot be confined.
func (l launch) findNeeds(config config.Config) (n *needs.Needs, known bool, err error) {
	own := config.Settings.Agents[l.name()]
	switch {
	case l.remote:
		return nil, false, fmt.Errorf("%s runs behind a prefix", l.label)
	case !own.Confined():
		return nil, false, fmt.Errorf("the setting agents.%s.sandbox is false", l.name())
	}
	if err := boundary.Check(config.Env, config.Cwd, config.Settings.Sandbox, true); err != nil {
		return nil, false, err
	}
	about := needs.Agent{Dir: l.dir, Env: l.env, Model: config.Settings.Model}
	find := l.finder()
	if find == nil {
		n = needs.Custom(about, l.name(), filepath.Base(l.command[0]))
	} else if n, err = find(about); err != nil {
		return nil, false, fmt.Errorf("%s cannot be confined: %w", l.label, err)
	}
	for _, entry := range own.Env {
		name, _, _ := strings.Cut(entry, "=")
		n.Keep(name)
	}
	return n, find != nil, nil
}

// finder returns the agent's Finder, or nil. A custom agent that runs a built-in one's program,
// as for a second account, gets that one's.
func (p profile) finder() needs.Finder {
	if p.needs != nil {
		return p.needs
	}
	for _, other := range builtin() {
		if other.command[0] == filepath.Base(p.command[0]) {
			return other.needs
		}
	}
	return nil
}

func (p place) confined() bool { return p.Program != nil }

func (p place) setWorking(working bool) {
	// Only a process with a session's network asks about hosts, and it has one turn at a time.
	if p.confined() {
		p.working.Store(working)
	}
}

// limits returns what the agent's model should know of its place, or "".
// server is the agent's name for our MCP server, or "" if it has none.
func (p place) limits(server string) string {
	if !p.confined() {
		return ""
	}
	text := boundary.LooseLimits
	if p.Tight {
		text = boundary.WorkingLimits
	}
	text += " To your own tools, files such as .env lack their secret values."
	if server != "" {
		text += " Commands that the tool shell of the MCP server " + server + " runs have them, " +
			"so build and test there if they matter."
		text += " Your own tools cannot leave the sandbox, whatever permission they get. " +
			"To run a command outside it, call that tool with outside set to true."
	}
	return text
}

// key is equal for the places that are the same.
func (p place) key() string {
	if !p.Tight {
		return p.Key
	}
	// If another process renews the sign-in by replacing its file, this one's mount still shows the old one.
	if info, err := os.Stat(p.needs.SignIn); err == nil {
		return fmt.Sprint(p.Key, info.ModTime().UnixNano())
	}
	return p.Key
}

// Unconfined implements session.HostedAgent.
func (a *agent) Unconfined(config.Config) error { return a.place.shortfall }
