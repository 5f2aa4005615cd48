package state

import "strings"

// Completions are the ways to go on from the caret.
type Completions struct {
	// Start is the UTF-8 offset from which a choice's text replaces the draft, up to the caret.
	Start   int      `json:"start"`
	Choices []Choice `json:"choices"`
}

// Choice is one row of a completion menu or a picker.
type Choice struct {
	// Text is what goes into the composer.
	Text   string `json:"text"`
	Label  string `json:"label"`
	Detail string `json:"detail,omitzero"`
	// Current marks the value in force.
	Current bool `json:"current,omitzero"`
	// Argument is the hint for a slash command's argument, which the label shows too.
	Argument string `json:"argument,omitzero"`
}

// CommandChoice returns the row of a slash command.
func CommandChoice(name, argument, help string) Choice {
	label := strings.TrimSpace("/" + name + " " + argument)
	return Choice{Text: "/" + name, Label: label, Detail: help, Argument: argument}
}

// Sent is the outcome of a prompt or a slash command.
type Sent struct {
	// ItemID is the prompt's item, or the notice with which a command answered.
	ItemID string `json:"itemId"`
	// SwitchTo asks the client to show this session instead.
	SwitchTo string `json:"switchTo,omitzero"`
	// Pick asks the client for a picker. Its rows are chat/complete's for this
	// text followed by the query; the chosen row's text is sent after this text,
	// with force.
	Pick string `json:"pick,omitzero"`
	// View asks a client that has views to show this one.
	View *View `json:"view,omitzero"`
}

// Unsent is what was taken out of the queue, for the composer of the client that asked.
type Unsent struct {
	// Prompts are the texts, oldest first.
	Prompts     []string     `json:"unsent"`
	Attachments []Attachment `json:"attachments,omitzero"`
}

// SetupOption is one way to get a first model or agent.
type SetupOption struct {
	ID     string `json:"id"`
	Label  string `json:"label"`
	Detail string `json:"detail,omitzero"`
	// Model is set on an option that chooses one.
	Model string `json:"model,omitzero"`
	// NeedsKey tells that the client must ask for an API key.
	NeedsKey bool `json:"needsKey,omitzero"`
}

// SetupChoice is the person's answer to a set-up dialog.
type SetupChoice struct {
	OptionID string `json:"optionId"`
	// Key goes into the system keyring. If none takes it, the error's reason is noKeyring.
	Key string `json:"key,omitzero"`
	// InFile tells that the person has agreed to the private file that such an error offers.
	InFile bool `json:"inFile,omitzero"`
}
