package conn

import (
	"agentls/internal/base/problem"
	"agentls/server/api"
	"agentls/session/state"
)

// MaxItems is the most items that a snapshot or a page holds.
const MaxItems = 5000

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

// Open attaches to a session in place of the present one. Either Attached follows, or failed is called
// back and the present session stays. Later calls wait for the outcome, and so does the composer's input.
// It belongs to the goroutine that receives events.
func (c *Client) Open(target Target, failed func(error)) {
	composer := c.composer
	composer.Flush()
	composer.publisher.holding = true
	params := c.openParams(target)
	params.Configure = composer.sessionID == ""
	open := newRequest(api.SessionOpen, params, func(opened api.OpenResult, err error) {
		if err == nil {
			c.itemLimit = target.Limit
			c.attached(opened.Snapshot)
			return
		}
		if target.Latest && problem.Is(err, problem.SessionNotFound) {
			err = problem.SessionNotFound.Errorf("%v; leave out -c to start one", err)
		}
		c.emit(Callback(func() {
			failed(err)
			composer.publisher.release()
			composer.publish()
		}))
	})
	open.opens = true
	c.enqueue(open)
}

func (c *Client) openParams(target Target) api.OpenParams {
	o := c.options
	return api.OpenParams{
		SessionID: target.SessionID, Latest: target.Latest, Used: true, Limit: target.Limit, Only: true,
		NewParams: api.NewParams{Cwd: c.cwd, Agent: o.Agent, Model: o.Model, Mode: o.Mode, Worktree: target.Worktree},
	}
}

// The rest of this file runs on run's goroutine, while the queue is held back.

func (c *Client) attached(snapshot state.Snapshot) {
	c.sessionID = snapshot.Session.ID
	composer := &Composer{client: c, sessionID: c.sessionID}
	composer.publisher = publisher{seq: &c.draftSeq, shown: snapshot.Draft}
	c.emit(Callback(func() {
		c.composer.Flush()
		c.composer = composer
		composer.followSnapshot(&snapshot)
	}))
	c.emit(Attached{Snapshot: snapshot, Composer: composer})
}

// resume attaches again after a reconnection, and then calls done. A session that is
// gone, as one that was still empty may be, gives way to a new one.
func (c *Client) resume(done func()) {
	if c.sessionID == "" {
		done()
		return
	}
	l := c.link
	params := c.openParams(Target{SessionID: c.sessionID, Limit: c.itemLimit})
	params.NewIf = []problem.Reason{problem.SessionNotFound}
	l.send(newRequest(api.SessionOpen, params, func(opened api.OpenResult, err error) {
		if err != nil {
			l.refusal = err
			return
		}
		done()
		if opened.Snapshot.Session.ID != c.sessionID {
			c.attached(opened.Snapshot)
			return
		}
		change := state.Change{Type: state.ChangeSnapshot, Snapshot: &opened.Snapshot}
		c.emit(Updated{state.Update{SessionID: c.sessionID, Seq: opened.Snapshot.Seq, Changes: []state.Change{change}}})
	}))
}
