package tui

import (
	uv "github.com/charmbracelet/ultraviolet"

	"agentls/clients/conn"
	"agentls/clients/tui/keymap"
	"agentls/clients/tui/pager"
	"agentls/clients/tui/screen"
	"agentls/clients/tui/styled"
	"agentls/clients/tui/transcript"
	"agentls/server/api"
	"agentls/session/state"
)

// paging is the whole transcript, unfolded, on the alternate screen.
type paging struct {
	pager  pager.Pager
	canvas *screen.Canvas
	// oldest is the id of the first item in the pager.
	oldest   string
	fetching bool

	// Owned by the event loop, where callbacks run too.
	look transcript.Look
	feed *transcript.Feed
	// older is a page that has arrived and is not yet drawn.
	older *api.ItemsResult
}

func (a *app) openPager() {
	a.useAltScreen(true)
	a.paging = &paging{pager: pager.Pager{Title: "Transcript"}, canvas: screen.NewCanvas(a.terminal, a.width)}
	a.redrawTranscript()
}

func (a *app) closePager() {
	if a.paging != nil {
		a.paging = nil
		a.uncover()
	}
}

// draw runs on the event loop without the lock, and returns what is left to do under it.
func (p *paging) draw(snapshot *state.Snapshot, look transcript.Look) func() {
	fresh := look != p.look
	page := p.older
	p.older = nil
	if fresh {
		p.look = look
		p.feed = transcript.NewFeed(look)
		page = nil
	}
	finished, open := p.feed.Advance(snapshot)
	if len(snapshot.Approvals) > 0 {
		approval := snapshot.Approvals[0]
		subject, ticks := look.Subject(approval), transcript.Ticks{Unticked: approval.Review.Unticked}
		open = append(append(open, ""), look.Theme.Warn.With(styled.Bold).Wrap(look.Width, approval.Title)...)
		open = append(open, subject.Rows(ticks, 0, subject.Height(ticks))...)
	}
	var older []string
	if page != nil {
		older, _ = transcript.NewFeed(look).Advance(&state.Snapshot{Items: page.Items})
	}
	return func() {
		if fresh {
			p.pager.Clear()
			page = &api.ItemsResult{Items: snapshot.Items, HasMore: snapshot.HasMore}
		}
		p.pager.Append(finished, open)
		if page != nil {
			p.pager.Prepend(older, page.HasMore && len(page.Items) > 0)
			p.fetching = false
			if len(page.Items) > 0 {
				p.oldest = page.Items[0].ID
			}
		}
	}
}

func (a *app) fetchOlder() {
	p := a.paging
	if p == nil || p.fetching || !p.pager.WantsOlder() {
		return
	}
	p.fetching = true
	params := api.ItemsParams{SessionID: a.session.ID, Before: p.oldest}
	conn.Go(a.client, api.SessionItems, params, func(page api.ItemsResult, err error) {
		a.report(err)
		if p.oldest == params.Before {
			p.older = &page
			a.redrawTranscript()
		}
	})
}

func (a *app) pressInPager(key uv.Key, action keymap.Action) {
	p := &a.paging.pager
	if !p.Type(key.Text, action) && (action == keymap.Pager || !p.Press(key.String())) {
		a.closePager()
	}
	a.fetchOlder()
}
