// Package session is the core of a conversation: its transcript, draft, queue of turns and approvals.
// It knows nothing of JSON-RPC or of any model's API; an [Agent] answers and a [Store] remembers.
//
// The server holds a [Manager], which opens each [Session]. A prompt comes in by [Session.Receive], and
// [Incoming.Enqueue] gives it a [Turn]. The agent holds that, and a [ToolRun] for each of its calls.
// publish.go shows how each change reaches the clients.
//
// Features live in the packages below this one. Each declares the little that it needs of a session,
// and none imports this package, but for commands and store.
package session
