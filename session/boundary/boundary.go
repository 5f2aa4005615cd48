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
	shared := sandbox.NewShared(layersOf(env, project), temporaryFolder(env))
	return &Boundary{ctx: ctx, shared: shared, ports: newPorts(ctx, env, shared, show)}
}

// layersOf returns the folder of a project's layers. Each has its own, so that none leaves code in another's cache.
func layersOf(env environ.Env, project string) string {
	name := fmt.Sprintf("%s-%.6x", filepath.Base(project), sha256.Sum256([]byte(project)))
	return filepath.Join(env.StateDir(), "caches", name)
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
