package api

import (
	"agentls/internal/base/problem"
	"agentls/session/state"
)

// The methods that answer a session's warnings.
const (
	// FolderTrust trusts a folder's settings as they are now.
	FolderTrust Request[TrustParams, TrustResult] = "folder/trust"
	// SetupOptions lists the models and agents that this machine offers.
	SetupOptions Request[SessionParams, SetupOptionsResult] = "setup/options"
	// SetupDialog returns the dialog that settles a warning with a remedy.
	SetupDialog Request[DialogParams, Dialog] = "setup/dialog"
	// SetupChoose does what an option stands for. A model or an agent becomes the user's default.
	SetupChoose Request[SetupChooseParams, Null] = "setup/choose"
)

// TrustParams are the params of folder/trust.
type TrustParams struct {
	// Cwd defaults to the first workspace folder.
	Cwd string `json:"cwd,omitzero"`
}

// TrustResult is the result of folder/trust.
type TrustResult struct {
	// Files are the settings that now count; none when the folder has no settings.
	Files []string `json:"files"`
	// Broken has a line for each file, or part of one, that cannot be used even so.
	Broken []string `json:"broken,omitzero"`
}

// SetupOptionsResult is the result of setup/options.
type SetupOptionsResult struct {
	Options []state.SetupOption `json:"options"`
}

// DialogParams are the params of setup/dialog.
type DialogParams struct {
	SessionID string `json:"sessionId"`
	// Reason is the warning's.
	Reason problem.Reason `json:"reason"`
}

// Dialog is a question for the person. Answer it with setup/choose, or close it with no call.
type Dialog struct {
	Title string `json:"title"`
	// Text goes under the title.
	Text    string              `json:"text"`
	Options []state.SetupOption `json:"options"`
	// Decline, on a question of yes or no, labels the choice that only closes the dialog.
	Decline string `json:"decline,omitzero"`
	// DeclineID is an option of setup/choose that remembers that choice, until what the question is about changes.
	DeclineID string `json:"declineId,omitzero"`
	// Declined tells that it is remembered. Open the dialog only if the person asks for it.
	Declined bool `json:"declined,omitzero"`
	// Done confirms an option that has worked, where nothing else shows it.
	Done string `json:"done,omitzero"`
	// KeyPrompt asks for the key of an option that needs one.
	KeyPrompt string `json:"keyPrompt,omitzero"`
}

// SetupChooseParams are the params of setup/choose.
type SetupChooseParams struct {
	SessionID string `json:"sessionId"`
	state.SetupChoice
}
