package editor

import (
	"slices"

	"go.lsp.dev/protocol"

	"agentls/session"
	"agentls/session/workspace"
)

// findingActions offer to keep or drop the findings on some lines, and to send those that are kept.
func (c *Actions) findingActions(doc workspace.Document, at protocol.Range) (actions []protocol.CodeAction) {
	const kind = protocol.CodeActionKindQuickFix
	first, last := lineSpan(at)
	c.mu.Lock()
	byURI := c.published.byURI
	c.mu.Unlock()
	sendable := ""
	for name, findings := range byURI {
		if workspace.RealPath(name.FsPath()) != workspace.RealPath(doc.Path) {
			continue
		}
		for _, f := range findings {
			if f.Line > last || f.EndLine < first {
				continue
			}
			which := argument{SessionID: f.sessionID, CommentID: f.ID}
			if f.Proposed {
				actions = append(actions, action(kind, "Keep finding: "+oneLine(f.Text), commandKeep, which))
			} else {
				sendable = f.sessionID
			}
			actions = append(actions, action(kind, "Drop finding: "+oneLine(f.Text), commandDrop, which))
		}
	}
	if sendable != "" {
		const title = "Send the kept comments to the agent"
		actions = append(actions, action(kind, title, commandSend, argument{SessionID: sendable}))
	}
	return actions
}

// onFinding runs one of those.
func (c *Actions) onFinding(command string, arg argument) (*Started, error) {
	s, err := c.sessions.Acquire(arg.SessionID)
	if err != nil {
		return nil, err
	}
	defer s.Release()
	switch command {
	case commandKeep:
		return nil, s.Comments(c.client).Keep(arg.CommentID)
	case commandDrop:
		return nil, s.Comments(c.client).Drop(arg.CommentID)
	}
	c.mu.Lock()
	shown := slices.Contains(c.attached, s.ID())
	if !shown {
		c.own = s.ID() // The turn's approvals are answered by code actions, which go to this session.
	}
	c.mu.Unlock()
	if shown {
		sent, err := c.input.SendComments(s, c.client, "")
		return &Started{SessionID: s.ID(), ItemID: sent.ItemID}, err
	}
	return c.sendAndFollow(s, session.Prompt{Text: "/comments send", Force: true}, false)
}
