package boundary

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentls/internal/base/rule"
	"agentls/session/state"
	"agentls/session/workspace"
	"agentls/terminal/sandbox"
)

// Guest is what a hosted agent needs of the world. Paths are absolute, and those that do not exist are skipped.
type Guest struct {
	// Name is shown when it wants a host.
	Name string
	// Credentials are the places of its own sign-in, which stay visible.
	Credentials []string
	// Keeps tells which of the variables that are named like secrets are its own.
	Keeps func(variable string) bool
	// Nests tells that it starts a sandbox of its own.
	Nests bool
	// Hosts are its vendor's, written as in a net rule. One that is named in full may have any address.
	Hosts []string
	// Refused are hosts that it can do without. Nobody is asked or told about them.
	Refused []string
	// Chores are hosts that it calls for itself, and that its commands may need too. They are refused likewise, unless it is Working.
	Chores  []string
	Working func() bool

	// The rest counts in mode edit alone.

	// Homes are its own folders. It reads what is there, and what it adds is lost, since that could be settings or code.
	Homes []string
	// State is what it really writes, such as transcripts. Protected are the places in there that it does not.
	State, Protected []string
	// Copies are files that it gets a copy of, and folders that start empty.
	Copies []string
}

// Confinement is the place for a hosted agent's process.
type Confinement struct {
	*Visit
	// Key is equal for the confinements that one process can serve.
	Key string
	// Tight tells that it holds the agent as the sandbox of mode edit holds a command.
	Tight bool
}

// Admit returns the place for a hosted agent, or why there is none. It starts nothing.
func (b *Boundary) Admit(setup Setup, guest Guest) (Confinement, error) {
	rules := setup.Rules
	tight := rules.Mode == state.ModeEdit
	if err := Check(rules.Env, rules.Root, setup.Settings.Sandbox, !tight); err != nil {
		return Confinement{}, err
	}
	box := setup.box(guest.Credentials...)
	box.Nests = guest.Nests
	// What the agent reads by itself cannot be masked.
	setup.hideSecrets(&box, true)
	if tight {
		setup.letWork(&box)
		guest.moveIn(&box)
		box.Shared = b.shared
	} else {
		b.loosen(&box, rules)
	}
	if err := box.Check(); err != nil {
		return Confinement{}, err
	}
	visit := newVisit(b, setup, box, guest.Name)
	visit.guest = &guest
	return Confinement{Visit: visit, Key: visit.key(), Tight: tight}, nil
}

func (g *Guest) moveIn(box *sandbox.Box) {
	box.Writable = append(box.Writable, g.State...)
	box.Protected = append(box.Protected, g.Protected...)
	box.Scratch = slices.Clone(g.Homes)
	for _, path := range g.Copies {
		if slices.ContainsFunc(slices.Concat(box.Hidden, box.Unreadable), func(hidden string) bool { return workspace.Holds(hidden, path) }) {
			continue
		}
		if content, err := os.ReadFile(path); err == nil {
			box.Replaced[path] = content
		} else {
			box.Scratch = append(box.Scratch, path)
		}
	}
	for _, home := range g.Homes {
		entries, _ := os.ReadDir(home)
		for _, entry := range entries {
			if path := filepath.Join(home, entry.Name()); !slices.Contains(g.Copies, path) {
				box.Shown = append(box.Shown, path)
			}
		}
	}
}

// key sums up the rules that a process has been started under. A mount goes when the
// file below it is replaced, as a sign-in is at times, so each hidden file counts by its identity.
func (v *Visit) key() string {
	box, sum := v.Box, sha256.New()
	fmt.Fprintf(sum, "%v %p %q %q %q %q", box.Loose, box.Shared, box.Writable, box.Protected, v.guest.Hosts, v.setup.Settings.Sandbox.Env)
	if box.Shared != nil {
		fmt.Fprint(sum, v.setup.Rules.LocalPorts())
	}
	fmt.Fprintf(sum, "%q %q", box.Unreadable, box.StandIns)
	for _, path := range slices.Concat(box.Hidden, slices.Sorted(maps.Keys(box.StandIns))) {
		fmt.Fprintf(sum, "%q %d", path, sandbox.Identity(path))
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// These methods take a nil guest for a command, which has no hosts of its own.

func (g *Guest) needs(host rule.Host) bool {
	return g != nil && slices.ContainsFunc(patterns(g.Hosts), func(pattern rule.Host) bool { return pattern.Matches(host) })
}

func (g *Guest) names(host rule.Host) bool {
	return g != nil && slices.ContainsFunc(patterns(g.Hosts), func(pattern rule.Host) bool { return pattern.Names(host) })
}

func (g *Guest) refuses(host rule.Host) bool {
	if g == nil {
		return false
	}
	matches := func(pattern rule.Host) bool { return pattern.Matches(host) }
	return slices.ContainsFunc(patterns(g.Refused), matches) || slices.ContainsFunc(patterns(g.Chores), matches) && !g.Working()
}

func (g *Guest) localPorts() (ports []int) {
	if g == nil {
		return nil
	}
	for _, host := range patterns(g.Hosts) {
		if host.IsLoopback() && host.Port != 0 {
			ports = append(ports, host.Port)
		}
	}
	return ports
}

func patterns(texts []string) (hosts []rule.Host) {
	for _, text := range texts {
		if host, err := rule.ParseHost(strings.TrimSpace(text)); err == nil {
			hosts = append(hosts, host)
		}
	}
	return hosts
}
