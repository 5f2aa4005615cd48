// Package api names the methods that agentls adds to LSP, with their params and
// results. A field without omitzero is required.
package api

// Version is the protocol's version. It changes only when a client would break.
const Version = 1

// Experimental is what both sides put in the "experimental" member of their capabilities.
type Experimental struct {
	// Agentls is absent for a plain LSP editor.
	Agentls *Capabilities `json:"agentls,omitzero"`
}

// Capabilities tells what a side of the connection can do.
type Capabilities struct {
	Version int `json:"version"`
	// Editor tells that the client answers editor/diagnostics and editor/save.
	Editor bool `json:"editor,omitzero"`
	// Terminals tells that the client hosts terminals.
	Terminals bool `json:"terminals,omitzero"`
	// Views tells that the client shows the view that chat/send's result names. Any other gets a notice instead.
	Views bool `json:"views,omitzero"`
}

// Request is a method that the client calls, with params P and result R.
type Request[P, R any] string

// Notification is a message from the client that has no answer.
type Notification[P any] string

// ServerRequest is a method that the server calls, with params P and result R.
type ServerRequest[P, R any] string

// ServerNotification is a message from the server that has no answer.
type ServerNotification[P any] string

// Null is the result of a method that has none: always nil, and null on the wire.
type Null = *struct{}

// SessionParams names a session.
type SessionParams struct {
	SessionID string `json:"sessionId"`
}
