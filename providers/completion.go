package providers

import (
	"context"

	"agentls/session/config"
	"agentls/session/inline"
)

// OpenCompleter is an inline.Opener.
func (p *Providers) OpenCompleter(ctx context.Context, config config.Config) (inline.Model, error) {
	return p.models.OpenCompleter(ctx, config)
}
