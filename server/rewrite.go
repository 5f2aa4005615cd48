package server

import (
	"context"

	"go.lsp.dev/jsonrpc2"
	"golang.org/x/sync/errgroup"

	"agentls/internal/base/bug"
	"agentls/server/api"
	"agentls/session"
)

// rewritesAtOnce keeps many selections from meeting a rate limit.
const rewritesAtOnce = 4

func rewriteSelection(ctx context.Context, c *connection, p api.RewriteParams) (api.Null, error) {
	// The ranges mean the document as it is now, before any later message changes it.
	selections, replace, err := c.editor.Select(p.URI, append(p.MoreRanges, p.Range))
	if err != nil {
		return nil, err
	}
	jsonrpc2.Async(ctx)
	rewriter, release, err := c.rewriter(p.SessionID)
	if err != nil {
		return nil, err
	}
	defer release()

	texts := make([]string, len(selections))
	group, untilOneFails := errgroup.WithContext(ctx)
	group.SetLimit(rewritesAtOnce)
	for i, selection := range selections {
		group.Go(func() error {
			return bug.Catch("a rewrite", func() (err error) {
				texts[i], err = rewriter.Rewrite(untilOneFails, c.client, selection, p.Instruction)
				return err
			})
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return nil, replace(ctx, texts)
}

func (c *connection) rewriter(sessionID string) (_ session.Rewriter, release func(), _ error) {
	if sessionID == "" {
		rewriter, err := c.sessions.Rewriter(c.folder, c.chosen())
		return rewriter, func() {}, err
	}
	s, err := c.sessions.Acquire(sessionID)
	if err != nil {
		return nil, nil, err
	}
	return s, s.Release, nil
}
