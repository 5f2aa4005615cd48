package conn

import (
	"crypto/rand"
	"time"

	"agentls/server/api"
	"agentls/session/state"
)

// draftPause is the time between one draft's answer and the next request.
const draftPause = 50 * time.Millisecond

// Composer keeps a client's input field and a session's draft in step. Its methods
// never block, and belong to the goroutine that receives the client's events.
type Composer struct {
	client    *Client
	sessionID string
	publisher publisher
	pause     *time.Timer

	reviews  []*Review // Of the open approvals, oldest first.
	queued   []state.Item
	returned state.Unsent
}

// Edit publishes the input field's new state.
func (c *Composer) Edit(draft state.Draft) {
	c.publisher.edit(draft)
	c.publish()
}

// Settled reports whether the server has all that was typed in the input field.
func (c *Composer) Settled() bool { return c.publisher.settled() }

// Flush publishes without the usual pause, as on losing the focus. Open and Close flush too.
// It must come before a call that closes an approval, so that the whole review counts.
func (c *Composer) Flush() {
	c.flushReviews()
	c.publisher.flush()
	c.publish()
}

func (c *Composer) flushReviews() {
	for _, review := range c.reviews {
		review.flush()
	}
}

// Answered gets the outcome of a Submit. It must put back ahead of the input field's text, and Open a SwitchTo.
type Answered func(sent state.Sent, back state.Unsent, err error)

// Submit sends the input field's content and clears the draft, or with Force sends past the draft. It fills
// in the session, messageId and draftSeq. The prompt outlasts a reconnection. It waits while Holding.
func (c *Composer) Submit(params api.SendParams, done Answered) {
	c.publisher.submit(&prompt{params, done})
	c.publish()
}

// Holding reports whether input waits for a slash command's answer, or for a session to open.
func (c *Composer) Holding() bool { return c.publisher.holding }

// HandOver gives up the prompts that wait, for the next session's composer. Their callbacks never run.
func (c *Composer) HandOver() []api.SendParams { return paramsOf(c.publisher.handOver()) }

// Unsent returns the prompts that no server has acknowledged, oldest first.
func (c *Composer) Unsent() []api.SendParams { return paramsOf(c.publisher.unsent()) }

func paramsOf(prompts []*prompt) (params []api.SendParams) {
	for _, p := range prompts {
		params = append(params, p.SendParams)
	}
	return params
}

func (c *Composer) send(p *prompt) {
	c.flushReviews() // A command such as /stop closes approvals.
	p.SessionID = c.sessionID
	p.MessageID = rand.Text()
	Go(c.client, api.ChatSend, p.SendParams, func(sent state.Sent, err error) {
		back := c.publisher.answered(p, sent, err != nil)
		if err != nil && !p.Force {
			back = state.Draft{Text: p.Text, Attachments: p.Attachments}
		}
		p.done(sent, state.Unsent{Prompts: []string{back.Text}, Attachments: back.Attachments}, err)
		c.publish()
	})
}

// Receive must see every update. It returns the draft to show, if another client
// wrote one and nothing that was typed here is still on its way.
func (c *Composer) Receive(update state.Update) (draft state.Draft, replace bool) {
	for _, change := range update.Changes {
		switch {
		case change.Type == state.ChangeDraft && change.Draft != nil:
			replace = c.publisher.receive(*change.Draft, change.Own) || replace
		case change.Type == state.ChangeSnapshot && change.Snapshot != nil:
			replace = c.resync(change.Snapshot) || replace
		default:
			c.follow(change)
		}
	}
	if len(c.returned.Prompts) == 0 { // Else the caller's Edit follows, with the whole text.
		c.publish()
	}
	return c.publisher.shown, replace
}

// CatchUp belongs after each Callback. It returns the draft to show, if one that
// Receive passed over has turned out to be the latest.
func (c *Composer) CatchUp() (draft state.Draft, replace bool) {
	replace = c.publisher.catchUp()
	return c.publisher.shown, replace
}

func (c *Composer) publish() {
	if c.sessionID == "" {
		return
	}
	for p := c.publisher.nextPrompt(); p != nil; p = c.publisher.nextPrompt() {
		c.send(p)
	}
	params, ok := c.publisher.nextDraft()
	if !ok {
		return
	}
	c.endPause()
	params.SessionID = c.sessionID
	Go(c.client, api.DraftUpdate, params, func(result api.DraftResult, err error) {
		if err != nil {
			c.publisher.failed()
		} else {
			c.publisher.acknowledged(result.Version)
			c.startPause()
		}
		c.publish()
	})
}

func (c *Composer) startPause() {
	var timer *time.Timer
	timer = time.AfterFunc(draftPause, func() {
		c.client.emit(Callback(func() {
			if c.pause == timer {
				c.publisher.pauseOver()
				c.publish()
			}
		}))
	})
	c.pause = timer
}

func (c *Composer) endPause() {
	if c.pause != nil {
		c.pause.Stop()
		c.pause = nil
	}
}
