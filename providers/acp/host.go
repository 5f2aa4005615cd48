// Package acp hosts other agents, which speak the Agent Client Protocol, behind
// ordinary sessions. A process serves many conversations, one for each session,
// and a conversation has one exchange for each turn.
package acp

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"agentls/internal/base/problem"
	"agentls/internal/base/settings"
	"agentls/internal/base/spelling"
	"agentls/session"
	"agentls/session/config"
	"agentls/session/state"
	"agentls/terminal"
)

// SetupPrefix starts the ids of the host's setup options.
const SetupPrefix = "agent:"

// timeouts are how long the host waits for things.
type timeouts struct {
	start  time.Duration // For the answer to anything but a prompt.
	cancel time.Duration // For a cancelled prompt to end.
	idle   time.Duration // Until an unused conversation is closed.
	linger time.Duration // Until a process without conversations is ended.
}

// Host is the pool of agents' processes.
type Host struct {
	runner   *terminal.Runner
	version  string
	builtin  []profile
	timeouts timeouts
	bridge   bridge
	ctx      context.Context
	stop     context.CancelFunc
	work     sync.WaitGroup

	mu            sync.Mutex
	processes     map[poolKey]*process     // Those that take new conversations.
	conversations map[string]*conversation // By session id.
}

// NewHost returns a host. Nothing is started until a session needs it.
func NewHost(runner *terminal.Runner, version string) *Host {
	h := &Host{
		runner: runner, version: version, builtin: builtin(),
		processes: map[poolKey]*process{}, conversations: map[string]*conversation{},
		timeouts: timeouts{
			start: 2 * time.Minute, cancel: 5 * time.Second, idle: 10 * time.Minute, linger: time.Minute,
		},
	}
	h.ctx, h.stop = context.WithCancel(context.Background())
	return h
}

// Close ends every agent. Call it once no turn runs.
func (h *Host) Close() {
	h.mu.Lock()
	h.stop()
	h.mu.Unlock()
	h.work.Wait()
	h.bridge.close()
}

// Agent returns the agent that config names, or tells why it could not start.
func (h *Host) Agent(cfg config.Config) (session.Agent, error) {
	wanted := cfg.Settings.Agent
	ids := []string{config.NativeAgent}
	for _, p := range h.profiles(cfg) {
		ids = append(ids, p.id)
		if p.id != wanted {
			continue
		}
		l, err := p.launch(cfg)
		if err != nil {
			return nil, err
		}
		if err := l.confine(cfg, &h.bridge); err != nil {
			return nil, err
		}
		has := func() bool { return cfg.Session.HasLanguageServers(cfg) }
		return &agent{host: h, launch: l, key: l.key(cfg), hasLanguageServers: has}, nil
	}
	return nil, problem.BadSettings.Errorf("There is no agent %q; %s", wanted, spelling.Hint(wanted, ids))
}

// Agents lists the agents, installed or not.
func (h *Host) Agents(config config.Config) (choices []state.Choice) {
	for _, p := range h.profiles(config) {
		choices = append(choices, state.Choice{Text: p.id, Label: p.id, Detail: p.label})
	}
	return choices
}

// SetupOptions offers the agents that are installed.
func (h *Host) SetupOptions(config config.Config) (options []state.SetupOption) {
	for _, p := range h.profiles(config) {
		if _, err := p.launch(config); err == nil && config.Policy.CheckAgent(p.id) == nil {
			const detail = "the installed agent, with its own sign-in"
			options = append(options, state.SetupOption{ID: SetupPrefix + p.id, Label: p.label, Detail: detail})
		}
	}
	return options
}

// Choose makes the agent of a setup option the user's default.
func (h *Host) Choose(config config.Config, optionID string) error {
	if !slices.ContainsFunc(h.SetupOptions(config), func(o state.SetupOption) bool { return o.ID == optionID }) {
		return problem.InvalidParams.Errorf("There is no option %q. Choose one that setup/options lists.", optionID)
	}
	return settings.SaveDefault(config.Env, "agent", strings.TrimPrefix(optionID, SetupPrefix))
}
