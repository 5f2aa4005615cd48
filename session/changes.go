package session

import (
	"context"

	"agentls/session/workspace"
)

// Apply makes an edit that ToolRun.Authorize has allowed, and counts it among the session's changes.
func (t *Turn) Apply(ctx context.Context, edit workspace.Edit) (workspace.Applied, error) {
	applied, err := t.Files.Apply(ctx, edit)
	if err != nil {
		return applied, err
	}
	if applied.Unsaved {
		t.setBufferEdit(applied.Path, BufferEdit{Digest: digest(applied.After)})
	} else if _, held := t.bufferEdits()[applied.Path]; held {
		t.setBufferEdit(applied.Path, BufferEdit{})
	}
	return applied, nil
}
