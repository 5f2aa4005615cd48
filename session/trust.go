package session

import (
	"agentls/internal/settings"
	"agentls/session/state"
)

// Trust trusts a folder's settings as they are now, and returns their files.
func (m *Manager) Trust(client *Client, cwd string) ([]string, error) {
	for _, s := range m.openSessions() {
		if s.cwd == cwd { // A client names its session's folder, which may be a worktree.
			cwd = s.origin
		}
	}
	cwd, err := realFolder(cwd)
	if err != nil {
		return nil, err
	}
	folder, err := settings.ReadFolder(cwd)
	if err != nil {
		return nil, err
	}
	if _, err := settings.Load(client.Env, folder); err != nil {
		return nil, err
	}
	if err := m.store.Trust(cwd, folder.Digest); err != nil {
		return nil, err
	}
	for _, s := range m.openSessions() {
		if s.origin == cwd {
			s.refresh(client)
		}
	}
	return folder.Files, nil
}

func (s *Session) loadSettings(client *Client, warnings *[]state.Problem) (settings.Settings, error) {
	folder, err := settings.ReadFolder(s.origin)
	if err != nil {
		return settings.Settings{}, err
	}
	if folder.Digest != "" {
		trusted, err := s.manager.store.Trusted(s.origin)
		if err != nil {
			return settings.Settings{}, err
		}
		folder = folder.TrustedAs(s.origin, trusted)
	}
	*warnings = append(*warnings, folder.Skipped...)
	return settings.Load(client.Env, folder)
}
