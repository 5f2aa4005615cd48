package terminals

import (
	"slices"
	"time"

	"agentls/internal/base/environ"
	"agentls/internal/base/guarded"
	"agentls/internal/base/problem"
	"agentls/session/state"
)

// registrationWait is how long a terminal that was opened for a command may take to be registered.
const registrationWait = 15 * time.Second

// CheckOwnDoing fails for a process that runs in the person's terminal at another's word: under a delegate, or under
// a command that an agent or a script had typed. A card for such a command shows only its words, and not what it
// will call. Lineage has the ids of the process and its ancestors.
func (r *Registry) CheckOwnDoing(lineage []int, env environ.Env) error {
	dictated := r.first(func(t *hosted) bool {
		now := t.now()
		return (now.occupied || now.dictated) && slices.Contains(lineage, now.pid)
	})
	if dictated != nil || env.Get(state.DelegateVariable) != "" {
		return problem.Forbidden.Errorf("a delegate gets no link, nor does a command that was typed for you; " +
			"type `agentls web` yourself, in a terminal of your own")
	}
	opens := func(asked reservation) bool { return asked.occupied && time.Since(asked.at) < registrationWait }
	if guarded.Get(&r.table, func(tb *table) bool { return slices.ContainsFunc(tb.reserved, opens) }) {
		return problem.Busy.Errorf("this may be a terminal that is being opened for a command; try again shortly")
	}
	return nil
}
