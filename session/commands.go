package session

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"agentls/internal/wholefile"
	"agentls/session/state"
)

func commands() []command {
	return []command{
		{name: "help", help: "List the commands", run: showHelp},
		{name: "new", help: "Start a new session", run: startSession},
		{name: "sessions", argument: "[id]", help: "Switch to another session", run: switchSession, choices: sessionChoices, picks: true},
		{name: "agent", argument: "[name]", help: "Choose who answers", run: chooseAgent, choices: agentChoices, picks: true},
		{name: "model", argument: "[name]", help: "Choose the model", run: chooseModel, choices: modelChoices, picks: true},
		{name: "effort", argument: "[level]", help: "Choose how hard the model reasons", run: chooseEffort, choices: effortChoices, picks: true},
		{name: "mode", argument: "[mode]", help: "Choose what needs your approval", run: chooseMode, choices: modeChoices, picks: true},
		{name: "permissions", argument: "[revoke RULE]", help: "Show the rules in force, or revoke one", run: permissions, choices: revokeChoices},
		{name: "changes", help: "Show what the agent has edited so far", run: showChanges},
		{name: "undo", help: "Take back the last turn and what it did to files", send: sendChore("undo in", rewindTo)},
		{name: "redo", help: "Bring back what was undone", send: sendChore("redo in", func(string) chore { return redo })},
		{
			name: "rewind", argument: "[prompt]", help: "Undo an earlier prompt and all since",
			send: sendChore("rewind", rewindTo), choices: messageChoices(state.ItemUser), picks: true,
		},
		{
			name: "revert", argument: "[file[:line]]", help: "Take back the changes to one file, or one hunk",
			send: sendChore("revert in", revertPlace), choices: revertChoices, picks: true,
		},
		{
			name: "worktree", argument: "[action]", help: "Start a session in a git worktree, or apply or discard its work",
			send: (*Session).sendWorktree, choices: worktreeChoices,
		},
		{name: "jobs", argument: "[stop NUMBER]", help: "List the background commands, or stop one", run: manageJobs, choices: jobChoices},
		{name: "clear", help: "Have the model forget the conversation", run: clearSession},
		{name: "rename", argument: "TITLE", help: "Give the session a title", run: renameSession},
		{name: "compact", argument: "[focus]", help: "Replace the model's history with a summary", takesTurn: true},
		{
			name: "edit", argument: "[prompt]", help: "Change an earlier prompt and go on from there",
			run: editPrompt, choices: messageChoices(state.ItemUser), picks: true,
		},
		{
			name: "fork", argument: "[message]", help: "Go on in a copy of this session, or of its start",
			run: forkSession, choices: messageChoices(state.ItemUser, state.ItemAssistant),
		},
		{name: "usage", help: "Show the tokens and cost of the last turn and the session", run: showUsage},
		{name: "export", argument: "[file]", help: "Save the transcript as markdown", run: exportSession},
		{name: "fix", argument: "[hint]", help: "Have the agent fix the command that failed in your terminal", send: (*Session).sendFix},
		{name: "option", argument: "[name value]", help: "Set a hosted agent's own mode or option", run: chooseOption, choices: optionChoices, picks: true},
		{name: "import", argument: "[id]", help: "Open a hosted agent's own conversation", run: importConversation, choices: conversationChoices, picks: true},
		{name: "restart", help: "Restart a hosted agent", run: restartAgent},
		{name: "stop", help: "Cancel the turn", run: stopTurn},
	}
}

func showHelp(call commandCall) (outcome, error) {
	var help strings.Builder
	for _, choice := range append(commandChoices(), call.agentCommands(call.client)...) {
		fmt.Fprintf(&help, "%-27s %s\n", choice.Label, headline(choice.Detail))
	}
	fmt.Fprintf(&help, "%-28s%s\n%-28s%s", "@file", "Attach a file", "!command", "Run a command of your own")
	fmt.Fprintf(&help, "\n%-28s%s\n%-28s%s", "?task", "Delegate it, in a new terminal", "&task", "Work on it in the background")
	return outcome{notice: help.String()}, nil
}

func startSession(call commandCall) (outcome, error) {
	created, err := call.sibling(call.client, false)
	if err != nil {
		return outcome{}, err
	}
	defer created.Release()
	return outcome{switchTo: created.id}, nil
}

func switchSession(call commandCall) (outcome, error) {
	if external, err := call.showExternal(call.argument); external {
		return outcome{}, err
	}
	other, err := call.manager.Acquire(call.argument)
	if err != nil {
		return outcome{}, err
	}
	defer other.Release()
	return outcome{switchTo: other.id}, nil
}

// sessionChoices lists this folder's sessions, then those of other folders.
func sessionChoices(_ context.Context, call commandCall) (choices []state.Choice) {
	// A store that fails is reported by whatever saves next.
	here, _ := call.manager.ListAll(Filter{Cwd: call.origin, Query: call.argument, Limit: maxChoices})
	all, _ := call.manager.ListAll(Filter{Query: call.argument, Limit: maxChoices})
	elsewhere := slices.DeleteFunc(all, func(info state.Session) bool { return info.Folder() == call.origin })
	for _, info := range slices.Concat(here, elsewhere) {
		detail := string(info.Status)
		if info.Status == state.SessionIdle {
			detail = humanize.Time(time.UnixMilli(info.UpdatedAt))
		}
		if info.Origin != "" {
			detail += " · worktree"
		}
		if info.Folder() != call.origin {
			detail += " · in " + filepath.Base(info.Folder())
		}
		choices = append(choices, state.Choice{
			Text: info.ID, Label: cmp.Or(info.Title, "Unsent draft"), Detail: detail, Current: info.ID == call.id,
		})
	}
	return choices
}

func chooseModel(call commandCall) (outcome, error) {
	err := call.Configure(call.client, Chosen{Model: call.argument})
	return outcome{notice: "Model: " + call.Info().Model}, err
}

func modelChoices(ctx context.Context, call commandCall) []state.Choice {
	g := call.survey(call.client, Chosen{})
	if g.agent == nil {
		return nil
	}
	choices := slices.Clone(g.agent.Models(ctx, g.Config))
	for i := range choices {
		choices[i].Current = choices[i].Text == g.model
	}
	if choices = matching(choices, call.argument); len(choices) == 0 && call.argument != "" {
		return []state.Choice{{Text: call.argument, Label: call.argument, Detail: "not listed"}}
	}
	return choices
}

func describeMode(mode state.Mode) string {
	return map[state.Mode]string{
		state.ModePlan: "no edits; commands ask",
		state.ModeAsk:  "edits and commands ask",
		state.ModeEdit: "edits in the folder and commands in the sandbox are free",
		state.ModeAuto: "nothing asks",
	}[mode]
}

func chooseMode(call commandCall) (outcome, error) {
	mode := state.Mode(strings.ToLower(call.argument))
	err := call.Configure(call.client, Chosen{Mode: mode})
	return outcome{notice: modeNotice(call.Info())}, err
}

func modeNotice(info state.Session) string {
	if info.NoSandbox != "" {
		return fmt.Sprintf("Mode: %s (edits in the folder are free; commands ask)\nNo sandbox: %s", info.Mode, info.NoSandbox)
	}
	return fmt.Sprintf("Mode: %s (%s)", info.Mode, describeMode(info.Mode))
}

func modeChoices(_ context.Context, call commandCall) (choices []state.Choice) {
	current := call.Info().Mode
	for _, mode := range state.Modes() {
		choices = append(choices, state.Choice{Text: string(mode), Label: string(mode), Detail: describeMode(mode), Current: mode == current})
	}
	return matching(choices, call.argument)
}

func clearSession(call commandCall) (outcome, error) {
	return outcome{notice: "Context cleared: the model sees nothing above this line"}, call.clearContext()
}

func renameSession(call commandCall) (outcome, error) {
	err := call.Rename(call.argument)
	return outcome{notice: "Renamed to " + call.Info().Title}, err
}

func forkSession(call commandCall) (outcome, error) {
	if call.argument != "" {
		fork, err := call.forkAt(call.argument)
		return outcome{switchTo: fork.ID}, err
	}
	fork, err := call.Fork()
	return outcome{switchTo: fork.ID}, err
}

func exportSession(call commandCall) (outcome, error) {
	markdown, err := call.Export()
	if err != nil {
		return outcome{}, err
	}
	path := call.manager.hub.Open(call.origin, nil).Resolve(cmp.Or(call.argument, "agentls-"+call.id+".md"))
	if err := wholefile.Create(path, []byte(markdown), 0o600); err != nil {
		return outcome{}, fmt.Errorf("cannot export: %w; name another file", err)
	}
	return outcome{notice: "Exported to " + path}, nil
}

func stopTurn(call commandCall) (outcome, error) {
	if call.Info().Status == state.SessionIdle {
		return outcome{notice: "Nothing is running"}, nil
	}
	return outcome{unsent: call.Cancel()}, nil
}
