package commands

import "agentls/session/state"

// table lists every slash command, in the order of /help. It is the one place where a new one is wired in.
func table() []command {
	prompts := messageChoices(state.ItemUser)
	return []command{
		{usage: "/help", help: "List the commands", run: showHelp},
		{usage: "/new", help: "Start a new session", run: newSession},
		{usage: "/sessions [id]", help: "Switch to another session", run: switchSession, pick: sessionChoices},
		{usage: "/tasks", help: "Show all that runs, waits or has work to land", run: showTasks},
		{usage: "/web [stop]", help: "Get a link for a phone or a browser", run: web, complete: webChoices},
		{usage: "/agent [name]", help: "Choose who answers", run: chooseAgent, pick: agentChoices},
		{usage: "/model [name]", help: "Choose the model", run: chooseModel, pick: modelChoices},
		{usage: "/effort [level]", help: "Choose how hard the model reasons", run: chooseEffort, pick: effortChoices},
		{usage: "/mode [mode]", help: "Choose what needs your approval", run: chooseMode, pick: modeChoices},
		{
			usage: "/permissions [all|revoke RULE]", help: "Show the rules in force, or revoke one",
			run: permissions, complete: revokeChoices,
		},
		{usage: "/setup [word]", help: "List the files that you keep for agents, and which are used", run: showSetup},
		{usage: "/retry", help: "Go on from a turn that failed or was cancelled", take: retryTurn},
		{
			usage: "/changes [scope]", help: "Show the changes: session, turn, uncommitted or a branch",
			run: showChanges, complete: scopeChoices,
		},
		{
			usage: "/comments [send|keep|drop]", help: "List the comments on lines, or send them as one prompt",
			take: manageComments, complete: commentChoices,
		},
		{
			usage: "/review [agent] [scope]", help: "Have a fresh agent read the changes, and propose comments",
			take: review, complete: reviewChoices,
		},
		{usage: "/btw QUESTION", help: "Ask on the side, also during a turn", take: askAside},
		{usage: "/undo", help: "Take back the last turn and what it did to files", take: undoing("undo in", rewind)},
		{usage: "/redo", help: "Bring back what was undone or reverted", take: undoing("redo in", redo)},
		{
			usage: "/rewind [prompt]", help: "Undo an earlier prompt and all since",
			take: undoing("rewind", rewind), pick: prompts,
		},
		{
			usage: "/revert [file[:line]]", help: "Take back the changes to one file, or one hunk",
			take: undoing("revert in", revert), pick: revertChoices,
		},
		{
			usage: "/recover [version]", help: "Bring back a version of a file that was replaced or removed",
			take: recoverVersion, complete: recoverChoices,
		},
		{
			usage: "/worktree [action]", help: "Start, update, land or discard work in a git worktree",
			take: manageWorktree, complete: worktreeChoices,
		},
		{
			usage: "/try [agents PROMPT]", help: "Have several agents try a task side by side, or show them",
			take: try, complete: tryChoices,
		},
		{
			usage: "/jobs [stop NUMBER]", help: "List the background commands, or stop one",
			run: manageJobs, complete: jobChoices,
		},
		{usage: "/clear", help: "Have the model forget the conversation", run: clearHistory},
		{usage: "/rename TITLE", help: "Give the session a title", run: rename},
		{usage: "/compact [focus]", help: "Replace the model's history with a summary", take: giveToAgent},
		{
			usage: "/edit [prompt]", help: "Change an earlier prompt and go on from there",
			run: editPrompt, pick: prompts,
		},
		{
			usage: "/fork [message]", help: "Go on in a copy of this session, or of its start",
			run: fork, complete: messageChoices(state.ItemUser, state.ItemAssistant),
		},
		{usage: "/usage", help: "Show the tokens and the cost", run: showUsage},
		{usage: "/context [all]", help: "Show where the window and the money went", take: showContext},
		{usage: "/export [file]", help: "Save the transcript as markdown", run: exportTranscript},
		{usage: "/fix [hint]", help: "Fix the command that failed in your terminal", take: fix},
		{
			usage: "/option [name value]", help: "Set a hosted agent's own mode or option",
			run: chooseOption, pick: optionChoices,
		},
		{
			usage: "/import [id]", help: "Open a hosted agent's own conversation",
			run: importConversation, pick: conversationChoices,
		},
		{usage: "/restart", help: "Restart a hosted agent", run: restartAgent},
		{usage: "/stop", help: "Cancel the turn", run: stop},
	}
}
