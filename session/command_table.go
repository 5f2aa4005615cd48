package session

import (
	"agentls/session/notice"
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
		{name: "redo", help: "Bring back what was undone or reverted", send: sendChore("redo in", func(string) chore { return redo })},
		{
			name: "rewind", argument: "[prompt]", help: "Undo an earlier prompt and all since",
			send: sendChore("rewind", rewindTo), choices: messageChoices(state.ItemUser), picks: true,
		},
		{
			name: "revert", argument: "[file[:line]]", help: "Take back the changes to one file, or one hunk",
			send: sendChore("revert in", revertPlace), choices: revertChoices, picks: true,
		},
		{name: "recover", argument: "[version]", help: "Bring back a version of a file that was replaced or removed", send: sendRecover, choices: recoverChoices},
		{
			name: "worktree", argument: "[action]", help: "Start, apply or discard work in a git worktree",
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
		{name: "usage", help: "Show the tokens and the cost", run: showUsage},
		{name: "export", argument: "[file]", help: "Save the transcript as markdown", run: exportSession},
		{name: "fix", argument: "[hint]", help: "Fix the command that failed in your terminal", send: (*Session).sendFix},
		{name: "option", argument: "[name value]", help: "Set a hosted agent's own mode or option", run: chooseOption, choices: optionChoices, picks: true},
		{name: "import", argument: "[id]", help: "Open a hosted agent's own conversation", run: importConversation, choices: conversationChoices, picks: true},
		{name: "restart", help: "Restart a hosted agent", run: restartAgent},
		{name: "stop", help: "Cancel the turn", run: stopTurn},
	}
}

func showHelp(call commandCall) (outcome, error) {
	var rows [][]string
	for _, choice := range append(commandChoices(), call.agentCommands(call.client)...) {
		rows = append(rows, []string{choice.Label, headline(choice.Detail)})
	}
	rows = append(rows,
		[]string{"@file", "Attach a file"},
		[]string{"!command", "Run a command of your own"},
		[]string{"?task", "Delegate it, in a new terminal"},
		[]string{"&task", "Work on it in the background"},
	)
	return showing(notice.Table(rows...)), nil
}
