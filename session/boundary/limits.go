package boundary

// What a model is told of the sandbox before it acts.
const (
	// LookingLimits holds in the modes ask and plan.
	LookingLimits = "Commands that only look run at once, in a read-only sandbox with no network and no credentials. " +
		"Any other command waits for the user's approval and runs outside it."

		// WorkingLimits holds in mode edit.
	WorkingLimits = "Commands run at once, in a sandbox. " +
		"They write to the working folder, temporary folders and caches, " +
		"but not to .git or to the settings of editors and agents. " +
		"The user's credentials and secret variables are not there, and $TMPDIR is the sandbox's own. " +
		"They share one localhost, which is not the user's; " +
		"a port that a background command listens on is forwarded to the user. " +
		"HTTP and HTTPS work through a proxy, which asks the user about each new host, " +
		"so install dependencies inside. " +
		"Set outside only for what needs more, such as git commit (stage and commit in one command), " +
		"git push, ssh or docker."

	// ByOutside is the way out for a command of our shell tool.
	ByOutside = "If the task needs that, run the command again with outside set to true."

	// LooseLimits holds for a hosted agent in the other modes.
	LooseLimits = "You run in a sandbox that hides the user's credentials and secret variables, " +
		"and reaches no socket outside it, such as Docker's or ssh-agent's."
)
