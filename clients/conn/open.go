package conn

import (
	"errors"

	"agentls/internal/base/problem"
	"agentls/server/api"
	"agentls/session/state"
)

// Target names the session to open. The zero Target is a new one.
type Target struct {
	SessionID string
	// Latest picks the newest session of the working folder.
	Latest bool
	// Limit is the number of items wanted; 0 for the server's default.
	Limit int
	// Worktree gives a new session a git worktree of its own.
	Worktree bool
}

// Open attaches to a session in place of the present one. Either Attached follows,
// or failed is called back and the present session stays. Later calls wait for the
// outcome. It belongs to the goroutine that receives events.
func (c *Client) Open(target Target, failed func(error)) {
	c.flush()
	fail := func(_ []byte, err error) { c.emit(Callback(func() { failed(err) })) }
	c.enqueue(&request{answer: fail, steps: func(finish func()) {
		c.open(target, func(snapshot state.Snapshot, err error) {
			if err != nil {
				fail(nil, err)
			} else {
				c.itemLimit = target.Limit
				c.attached(snapshot)
			}
			finish()
		})
	}})
}

// The rest of this file runs on run's goroutine, while the queue is held back.

func (c *Client) open(target Target, done func(state.Snapshot, error)) {
	o := c.options
	attach := newRequest(api.SessionAttach, api.AttachParams{SessionID: target.SessionID, Limit: target.Limit}, done)
	switch {
	case target.SessionID == "" && target.Latest:
		c.openLatest(target, done)
	case target.SessionID == "":
		c.link.send(newRequest(api.SessionNew, api.NewParams{Cwd: c.cwd, Agent: o.Agent, Model: o.Model, Mode: o.Mode, Worktree: target.Worktree}, done))
	case c.sessionID == "" && (o.Agent != "" || o.Model != "" || o.Mode != ""):
		params := api.ConfigureParams{SessionID: target.SessionID, Agent: o.Agent, Model: o.Model, Mode: o.Mode}
		c.link.send(newRequest(api.SessionConfigure, params, func(_ api.Null, err error) {
			if err != nil {
				done(state.Snapshot{}, err)
				return
			}
			c.link.send(attach)
		}))
	default:
		c.link.send(attach)
	}
}

func (c *Client) openLatest(target Target, done func(state.Snapshot, error)) {
	c.link.send(newRequest(api.SessionList, api.ListParams{Cwd: c.cwd, Limit: 1, Used: true}, func(list api.ListResult, err error) {
		if err == nil && len(list.Sessions) == 0 {
			err = problem.SessionNotFound.Errorf("there is no session to continue in %s; leave out -c to start one", c.cwd)
		}
		if err != nil {
			done(state.Snapshot{}, err)
			return
		}
		target.SessionID = list.Sessions[0].ID
		c.open(target, done)
	}))
}

func (c *Client) attached(snapshot state.Snapshot) {
	if c.sessionID != "" && c.sessionID != snapshot.Session.ID {
		// If this fails, the old session's updates are still filtered out.
		c.link.send(newRequest(api.SessionDetach, api.SessionParams{SessionID: c.sessionID}, func(api.Null, error) {}))
	}
	c.sessionID = snapshot.Session.ID
	composer := &Composer{client: c, sessionID: c.sessionID, publisher: publisher{seq: &c.draftSeq, shown: snapshot.Draft}}
	c.emit(Callback(func() {
		c.flush()
		c.composer = composer
		composer.followSnapshot(&snapshot)
	}))
	c.emit(Attached{Snapshot: snapshot, Composer: composer})
}

// resume attaches again after a reconnection, and then calls done. A session that is
// gone, as one that was still empty may be, gives way to a new one.
func (c *Client) resume(done func()) {
	l := c.link
	if c.sessionID == "" {
		done()
		return
	}
	params := api.AttachParams{SessionID: c.sessionID, Limit: c.itemLimit}
	l.send(newRequest(api.SessionAttach, params, func(snapshot state.Snapshot, err error) {
		if fault, _ := errors.AsType[problem.Problem](err); fault.Reason == problem.SessionNotFound {
			c.open(Target{}, func(snapshot state.Snapshot, err error) {
				if l.refusal = err; err == nil {
					done()
					c.attached(snapshot)
				}
			})
		} else if l.refusal = err; err == nil {
			done()
			change := state.Change{Type: state.ChangeSnapshot, Snapshot: &snapshot}
			c.emit(Updated{state.Update{SessionID: c.sessionID, Seq: snapshot.Seq, Changes: []state.Change{change}}})
		}
	}))
}
