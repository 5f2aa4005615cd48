package session

// SetPolicyDir stands in for an administrator.
func (m *Manager) SetPolicyDir(dir string) { m.policyDir = dir }

// FallBehind makes it as if the client had not read for long.
func (u *Subscription) FallBehind() {
	u.session.locked(func() { u.lag = maxLag + 1 })
}
