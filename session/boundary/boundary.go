// Package boundary puts a session's rules into force for the programs that an agent runs. It decides what
// the sandbox hides and protects, which hosts its proxy reaches, and which of its ports the person can reach.
package boundary

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"path/filepath"

	"agentls/internal/base/environ"
	"agentls/internal/base/guarded"
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/terminal/sandbox"
)

// Gate is the session, as a program that may outlive its turn sees it.
type Gate interface {
	// Rules returns those in force now.
	Rules() policy.Rules
	// TurnID is "" between turns.
	TurnID() string
	// Ask asks the person whether a command may reach a host, and returns their note. It fails unless they allow it.
	Ask(ctx context.Context, host policy.Action, command string) (note string, err error)
	// Notice tells the person something.
	Notice(text string)
}

// ErrNoTurn is Ask's error between turns.
var ErrNoTurn = errors.New("nobody can be asked between turns")

// Boundary is what a session's confined programs share. Nothing is started until one of them is.
type Boundary struct {
	ctx    context.Context
	shared *sandbox.Shared
	ports  *ports
	common guarded.Value[common]
}

// common is what one program leaves for the next.
type common struct {
	// localPorts are the ports of the sandbox's loopback that lead to the person's.
	localPorts []net.Listener
	// late holds the hosts that were allowed once their command had given up. The next one may use them.
	late []string
	// denied holds why the person denied each host in the turn deniedIn. They are not asked again in it.
	denied   map[string]error
	deniedIn string
}

// New returns the boundary of a session in a project. It calls show with the forwarded ports as they change.
// It must be closed once ctx has ended.
func New(ctx context.Context, env environ.Env, project string, show func([]state.Port)) *Boundary {
	// Projects have their own layers, so that none can leave code in a cache for another.
	name := fmt.Sprintf("%s-%.6x", filepath.Base(project), sha256.Sum256([]byte(project)))
	shared := sandbox.NewShared(filepath.Join(env.StateDir(), "caches", name), temporaryFolder(env))
	return &Boundary{ctx: ctx, shared: shared, ports: newPorts(ctx, shared, show)}
}

// Close ends the forwarding, and gives up the namespaces.
func (b *Boundary) Close() {
	b.shared.Close()
	b.ports.refresh()
	b.common.With(func(c *common) {
		for _, listener := range c.localPorts {
			_ = listener.Close()
		}
	})
}
