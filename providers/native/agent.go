// Package native is agentls's own agent: a loop that asks a model, runs the
// tools that it calls, and asks again.
package native

import (
	"context"

	"agentls/providers/mcp"
	"agentls/providers/model"
	"agentls/providers/native/tools"
	"agentls/session"
	"agentls/session/config"
	"agentls/session/rewrite"
	"agentls/session/state"
)

// Models finds the model that a session has chosen.
type Models interface {
	// Name and List are session.Agent's Model and Models.
	Name(config config.Config) (string, error)
	List(ctx context.Context, config config.Config) []state.Choice
	// Open returns the model for one turn.
	Open(ctx context.Context, config config.Config) (model.Sized, error)
	// OpenCounted is Open for a turn with a cost limit.
	OpenCounted(ctx context.Context, config config.Config) (model.Sized, error)
	// CheckCost tells why OpenCounted would refuse the model, or returns nil.
	CheckCost(config config.Config) error
	// Sibling returns the model of the same provider and maker that a name such as "haiku" means, or "".
	Sibling(config config.Config, name string) string
}

// These are found by type assertion, so a changed signature would otherwise go unnoticed.
var _ interface {
	rewrite.Model
	session.Briefer
	session.Commander
	session.Compactor
	session.Continuer
	session.CostChecker
	session.Expander
} = (*Agent)(nil)

// Agent implements session.Agent.
type Agent struct {
	models  Models
	servers *mcp.Pool
}

// New returns an agent that works with these models and MCP servers.
func New(models Models, servers *mcp.Pool) *Agent { return &Agent{models: models, servers: servers} }

// Model implements session.Agent.
func (a *Agent) Model(config config.Config) (string, error) { return a.models.Name(config) }

// Models implements session.Agent.
func (a *Agent) Models(ctx context.Context, config config.Config) []state.Choice {
	return a.models.List(ctx, config)
}

// CheckCost implements session.CostChecker.
func (a *Agent) CheckCost(config config.Config) error { return a.models.CheckCost(config) }

// Run implements session.Agent.
func (a *Agent) Run(ctx context.Context, turn *session.Turn) error {
	l, err := a.newLoop(ctx, turn)
	if err != nil {
		return err
	}
	hooks := hooksOf(turn)
	l.spoilt = spoilt{}
	l.around = func(all []tools.Tool) []tools.Tool { return l.spoilt.around(hooks.around(all)) }
	return hooks.untilAccepted(ctx, l.run)
}

func (a *Agent) newLoop(ctx context.Context, turn *session.Turn) (*loop, error) {
	chosen, err := a.open(ctx, turn)
	if err != nil {
		return nil, err
	}
	around := surroundingsOf(turn)
	return &loop{
		turn:    turn,
		model:   chosen,
		builtIn: a.toolsFor(turn, around, chosen.Window()),
		system:  systemPrompt(turn, around) + rolePrompt(turn),
		servers: a.servers.Start(ctx, turn),
		tokens:  tokenCounts{reported: turn.Info.Usage.ContextTokens},
	}, nil
}

func (a *Agent) open(ctx context.Context, turn *session.Turn) (model.Sized, error) {
	if turn.Budget.LimitsCost() {
		return a.models.OpenCounted(ctx, turn.Config)
	}
	return a.models.Open(ctx, turn.Config)
}

// toolsFor returns a turn's built-in tools. Like the system prompt, they stay the same
// from turn to turn unless someone changes their source.
func (a *Agent) toolsFor(turn *session.Turn, around surroundings, window int64) []tools.Tool {
	all := withNestedInstructions(turn, tools.For(turn, around.Languages, around.Person))
	if turn.Parent() == nil {
		all = append(all, a.taskTool(turn, window))
	}
	if around.Terminals {
		all = append(all, tools.Terminal()...)
	}
	return permitted(turn, tools.WithSkills(all, skillsFor(turn), window))
}
