package session

import (
	"agentls/session/notice"
	"agentls/session/state"
	"agentls/session/undo"
)

// Changes compares each file that the session has changed with what it would be otherwise.
func (s *Session) Changes(client *Client) ([]state.FileChange, error) {
	if s.lacksFolder() { // Its files would look deleted.
		return nil, nil
	}
	return s.journal(s.manager.hub.Open(s.cwd, client.Editor)).Changes()
}

func showChanges(call commandCall) (outcome, error) {
	if call.lacksFolder() {
		return outcome{notice: errNoWorktree.Error()}, nil
	}
	changes, err := call.Changes(call.client)
	if len(changes) == 0 {
		return outcome{notice: "This session has edited no files."}, err
	}
	return showing(notice.Diffs(undo.Diffs(changes), "", call.maskFor(call.client))), err
}

// maskFor returns what masks a text outside an agent's turn. It takes the lock.
func (s *Session) maskFor(client *Client) func(string) string {
	return s.maskerOutsideTurn(s.survey(client, Chosen{}).Config).Mask
}
