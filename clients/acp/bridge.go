package acp

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentls/clients/conn"
	"agentls/internal/base/problem"
	"agentls/server/api"
	"agentls/session/state"
)

// bridge mirrors one session into the editor. One goroutine owns its state.
type bridge struct {
	id     sdk.SessionId
	editor *sdk.AgentSideConnection
	client *conn.Client
	ctx    context.Context
	stop   context.CancelFunc
	work   chan func()
	done   chan struct{}
	// rechosen has a value once the agent, model or mode has changed.
	rechosen chan struct{}

	view    state.Snapshot
	mirror  mirror
	asking  map[string]context.CancelFunc // By approval id.
	prompts []*prompt                     // Those that the editor waits for.
	// bringsServers is set until the person has been told that the editor's MCP servers are not used.
	bringsServers bool
}

// opening is what an editor asks for when it creates, loads or resumes a session.
type opening struct {
	cwd                   string
	target                conn.Target
	replay, bringsServers bool
	// answered is closed once the editor has its answer.
	answered <-chan struct{}
}

// prompt is a session/prompt that has not been answered.
type prompt struct {
	text      string
	accepted  bool
	cancelled bool
	finish    func(sdk.StopReason, error)
}

func openBridge(editor *sdk.AgentSideConnection, options conn.Options, o opening) (*bridge, state.Mode, error) {
	options.Cwd = o.cwd
	client, err := conn.Start(options)
	if err != nil {
		return nil, "", err
	}
	b := &bridge{
		editor: editor, client: client, work: make(chan func()), done: make(chan struct{}),
		rechosen: make(chan struct{}, 1), asking: map[string]context.CancelFunc{}, bringsServers: o.bringsServers,
	}
	b.ctx, b.stop = context.WithCancel(context.Background())
	client.Open(o.target, func(cause error) { err = cause })
	for b.view.Session.ID == "" {
		b.handle(<-client.Events())
		if err != nil {
			b.stop()
			client.Close()
			return nil, "", err
		}
	}
	b.id = sdk.SessionId(b.view.Session.ID)
	b.mirror = newMirror(b.view.Session)
	history := b.mirror.updates(b.view, nil)
	if o.replay { // ACP has the history come before the answer to session/load.
		b.send(history...)
	}
	mode := b.view.Session.Mode
	go b.run(o.answered)
	return b, mode, nil
}

func (b *bridge) run(answered <-chan struct{}) {
	defer close(b.done)
	defer b.client.Close()
	if !b.followSilently(answered) {
		return
	}
	go b.followOptions()
	b.offerCommands()
	b.tell()
	for {
		select {
		case event := <-b.client.Events():
			b.handle(event)
			b.tell()
		case work := <-b.work:
			work()
		case <-b.ctx.Done():
			return
		}
	}
}

// followSilently keeps the view current until the editor has its answer, since an editor drops what it is told
// of a session that it does not know yet. It returns false if the bridge closes first.
func (b *bridge) followSilently(answered <-chan struct{}) bool {
	for {
		select {
		case event := <-b.client.Events():
			b.handle(event)
		case <-answered:
			return true
		case <-b.ctx.Done():
			return false
		}
	}
}

// tell brings the editor up to date with the view.
func (b *bridge) tell() {
	b.send(b.mirror.updates(b.view, b.isOwn)...)
	b.askForApprovals()
	b.finishPrompts()
}

// do runs work on the bridge's goroutine.
func (b *bridge) do(work func()) {
	select {
	case b.work <- work:
	case <-b.done:
	}
}

func (b *bridge) close() {
	b.stop()
	<-b.done
}

func (b *bridge) handle(event conn.Event) {
	switch event := event.(type) {
	case conn.Callback:
		event()
	case conn.Attached:
		if b.view.Session.ID == "" {
			b.view = event.Snapshot
		}
	case conn.Updated:
		if event.Update.SessionID == b.view.Session.ID {
			was := b.view.Session
			b.view.Reduce(event.Update)
			b.noteChoices(was, b.view.Session)
		}
	case conn.Disconnected:
		if !event.Retrying {
			for _, p := range b.prompts {
				p.finish("", event.Err)
			}
			b.prompts = nil
		}
	}
}

func (b *bridge) send(updates ...sdk.SessionUpdate) {
	for _, update := range updates {
		// It fails only once the editor is gone, which closes the bridge.
		_ = b.editor.SessionUpdate(b.ctx, sdk.SessionNotification{SessionId: b.id, Update: update})
	}
}

// isOwn reports whether the editor gets an item in another way: its prompt, and the error of its turn.
func (b *bridge) isOwn(item state.Item) bool {
	turnError := item.Kind == state.ItemNotice && item.TurnID != "" && item.Status != state.ItemDone
	return slices.ContainsFunc(b.prompts, func(p *prompt) bool {
		return item.Kind == state.ItemUser && item.Text == p.text || turnError
	})
}

// prompt sends a prompt and waits until the session is idle again.
func (b *bridge) prompt(params api.SendParams) (reason sdk.StopReason, err error) {
	finished := make(chan struct{})
	p := &prompt{text: params.Text, finish: func(r sdk.StopReason, e error) {
		reason, err = r, e
		close(finished)
	}}
	// The editor's own input field is apart from the shared draft, which stays.
	params.Force = true
	params.MessageID = rand.Text()
	b.do(func() {
		if b.bringsServers { // An editor shows text only within a turn.
			b.bringsServers = false
			b.send(noticeUpdate("The editor's MCP servers are not used, since this session outlives it. " +
				"Add them to .mcp.json; /mcp shows their state."))
		}
		b.prompts = append(b.prompts, p)
		conn.Go(b.client, api.ChatSend, params, func(sent state.Sent, err error) { b.accepted(p, sent, err) })
	})
	select {
	case <-finished:
	case <-b.done:
		if reason == "" && err == nil {
			reason = sdk.StopReasonCancelled
		}
	}
	return reason, err
}

func (b *bridge) accepted(p *prompt, sent state.Sent, err error) {
	i := b.view.ItemIndex(sent.ItemID)
	switch {
	case err != nil:
		b.finish(p, "", err)
	case sent.Pick != "":
		b.complete(sent.Pick, func(choices []state.Choice) {
			b.send(listChoices(sent.Pick, choices))
			b.finish(p, sdk.StopReasonEndTurn, nil)
		})
	case sent.SwitchTo != "":
		b.send(sdk.UpdateAgentMessageText("Open session `" + sent.SwitchTo + "` from your editor's list of sessions."))
		b.finish(p, sdk.StopReasonEndTurn, nil)
	case i < 0 && sent.ItemID != "" && b.view.Session.Working(): // Its notice comes once it is done.
		p.accepted = true
	case i < 0 || b.view.Items[i].Kind == state.ItemNotice:
		b.finish(p, sdk.StopReasonEndTurn, nil)
	default:
		p.accepted = true
	}
}

func (b *bridge) finish(p *prompt, reason sdk.StopReason, err error) {
	if i := slices.Index(b.prompts, p); i >= 0 {
		b.prompts = slices.Delete(b.prompts, i, i+1)
		p.finish(reason, err)
	}
}

func (b *bridge) finishPrompts() {
	for _, p := range slices.Clone(b.prompts) {
		if !p.accepted || b.view.Session.Working() {
			continue
		}
		last := b.view.Items[len(b.view.Items)-1]
		switch {
		case p.cancelled || last.Kind == state.ItemNotice && last.Status == state.ItemCancelled:
			b.finish(p, sdk.StopReasonCancelled, nil)
		case last.Kind == state.ItemNotice && last.Status == state.ItemFailed:
			b.finish(p, "", problem.Failed.Errorf("%s", last.Text))
		default:
			b.finish(p, sdk.StopReasonEndTurn, nil)
		}
		b.offerCommands() // A hosted agent names its own only once it runs.
	}
}

func (b *bridge) cancel() {
	for _, p := range b.prompts {
		p.cancelled = true
	}
	conn.Go(b.client, api.ChatCancel, api.SessionParams{SessionID: b.view.Session.ID}, nil)
}

func (b *bridge) complete(text string, use func([]state.Choice)) {
	params := api.CompleteParams{SessionID: b.view.Session.ID, Text: text}
	conn.Go(b.client, api.ChatComplete, params, func(result state.Completions, _ error) { use(result.Choices) })
}

// offerCommands lists the slash commands, but for those that switch sessions, which ACP leaves to the editor.
func (b *bridge) offerCommands() {
	b.complete("/", func(choices []state.Choice) {
		var commands []sdk.AvailableCommand
		for _, choice := range choices {
			command := sdk.AvailableCommand{Name: strings.TrimPrefix(choice.Text, "/"), Description: choice.Detail}
			if hint := choice.Argument; hint != "" {
				command.Input = &sdk.AvailableCommandInput{Unstructured: &sdk.UnstructuredCommandInput{Hint: hint}}
			}
			if command.Name != "new" && command.Name != "sessions" {
				commands = append(commands, command)
			}
		}
		update := &sdk.SessionAvailableCommandsUpdate{AvailableCommands: commands}
		b.send(sdk.SessionUpdate{AvailableCommandsUpdate: update})
	})
}
