package api

import "agentls/session/state"

// The methods that answer a session's warnings.
const (
	// FolderTrust trusts a folder's settings as they are now.
	FolderTrust Request[TrustParams, TrustResult] = "folder/trust"
	// SetupOptions lists the models and agents that this machine offers.
	SetupOptions Request[SessionParams, SetupOptionsResult] = "setup/options"
	// SetupChoose saves one of them as the user's default.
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
}

// SetupOptionsResult is the result of setup/options.
type SetupOptionsResult struct {
	Options []state.SetupOption `json:"options"`
}

// SetupChooseParams are the params of setup/choose.
type SetupChooseParams struct {
	SessionID string `json:"sessionId"`
	OptionID  string `json:"optionId"`
	// Key goes into the system keyring.
	Key string `json:"key,omitzero"`
}
