package session

import (
	"agentls/internal/base/environ"
	"agentls/internal/base/problem"
	"agentls/internal/base/project"
	"agentls/internal/base/settings"
	"agentls/session/workspace"
)

// Trust trusts the settings that hold in a folder as they are now, and returns their files.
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
	place := settings.PlaceOf(client.Env, cwd)
	digests := map[string]string{cwd: ""}
	folder, err := settings.ReadFolder(client.Env, place, func(dir, digest string) (bool, error) {
		digests[dir] = digest
		return true, nil
	})
	if err != nil {
		return nil, err
	}
	if _, err := settings.Load(client.Env, folder); err != nil {
		return nil, err
	}
	for dir, digest := range digests {
		if err := m.store.Trust(dir, digest); err != nil {
			return nil, err
		}
	}
	top := place.Folders()[0]
	for _, s := range m.openSessions() {
		if _, below := workspace.Within(top, s.origin); below {
			s.refresh(client)
		}
	}
	return folder.Files, nil
}

func (m *Manager) trusts(dir, digest string) (bool, error) {
	trusted, err := m.store.Trusted(dir)
	return trusted == digest, err
}

func (s *Session) place(env environ.Env) project.Place {
	place := settings.PlaceOf(env, s.origin)
	place.Checkout, place.Copy = s.worktree.Checkout, s.worktree.Dir
	return place
}

func (s *Session) loadSettings(client *Client, warnings *[]problem.Problem) (settings.Settings, error) {
	folder, err := settings.ReadFolder(client.Env, s.place(client.Env), s.manager.trusts)
	if err != nil {
		return settings.Settings{}, err
	}
	*warnings = append(*warnings, folder.Skipped...)
	return settings.Load(client.Env, folder)
}
