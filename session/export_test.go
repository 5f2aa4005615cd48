package session

// SetPolicyDir stands in for an administrator.
func (m *Manager) SetPolicyDir(dir string) { m.policyDir = dir }
