package session

import "context"

// SetPolicyDir stands in for an administrator.
func (m *Manager) SetPolicyDir(dir string) { m.policyDir, m.Terminals.PolicyDir = dir, dir }

// FallBehind makes it as if the client had not read for long.
func (u *Subscription) FallBehind() {
	u.session.state.With(func(l *locked) { l.subscribers[u].lag = maxLag + 1 })
}

// HoldCheckpoints makes those of a folder wait, as a slow one does.
func (m *Manager) HoldCheckpoints(folder string) (release func()) {
	held, released := make(chan struct{}), make(chan struct{})
	go func() {
		_ = m.checkpoints.Exclusively(context.Background(), folder, func() error {
			close(held)
			<-released
			return nil
		})
	}()
	<-held
	return func() { close(released) }
}
