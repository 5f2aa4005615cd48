package session

import (
	"cmp"
	"fmt"

	"agentls/internal/base/wholefile"
	"agentls/session/export"
)

// Export returns the whole transcript.
func (s *Session) Export() (export.Transcript, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	items, err := s.allItems()
	return export.Transcript{Title: s.view.Session.Title, Items: items}, err
}

func exportSession(call commandCall) (outcome, error) {
	transcript, err := call.Export()
	if err != nil {
		return outcome{}, err
	}
	path := call.manager.hub.Open(call.origin, nil).Resolve(cmp.Or(call.argument, "agentls-"+call.id+".md"))
	if err := wholefile.Create(path, []byte(transcript.Markdown()), 0o600); err != nil {
		return outcome{}, fmt.Errorf("cannot export: %w; name another file", err)
	}
	return outcome{notice: "Exported to " + path}, nil
}
