// Package model is what the native agent knows of a language model, with the
// parts that every API shares: connections, faults and retries.
package model

import (
	"cmp"
	"context"
	"encoding/json"

	"agentls/session/history"
	"agentls/session/state"
)

// Model is one model at one provider. A value serves one turn, a request at a
// time, so it may keep what it has encoded from one step to the next.
type Model interface {
	// Reply makes one attempt at the next message, and shows it as it arrives.
	// It fails with a *Fault or the error of ctx.
	Reply(ctx context.Context, request Request, show func(Delta)) (Reply, error)
}

// Sized is a Model whose limit can be looked up.
type Sized interface {
	Model
	// Window returns the context window in tokens, or 0 if it is unknown.
	Window() int64
}

// Request asks for the next message of a conversation.
type Request struct {
	System string
	Tools  []Tool
	// Messages with the same ID are taken to be the same; an ID of 0 matches none.
	Messages []history.Message
}

// Tool is something that the model may call.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage
	// Grammar, in Lark's notation, describes the tool's only parameter, "input". An API that can takes that as bare
	// text. The history has it in JSON either way.
	Grammar string
}

// Delta is the next piece of a reply, or a line to show before it starts. It may be empty.
type Delta struct {
	Reasoning, Text string
	// Notice is for the person alone.
	Notice string
	// Standing is a notice that holds for later requests too, and is told once in a session.
	Standing string
	// Silence says how long the server has sent nothing. It holds until the next delta.
	Silence string
	// Startup is a line on how far a local model's server has come.
	Startup string
}

// Reply is a whole answer.
type Reply struct {
	// Message has calls with distinct ids, and their arguments as the model wrote them.
	Message history.Message
	Usage   state.Usage
	// CacheWrites are the input tokens that went into the provider's cache, which has a price of its own.
	CacheWrites int64
	// CacheSaving is how many US dollars less it would have cost, had all its input come from the cache.
	CacheSaving float64
	// Truncated tells that the reply ended at the output limit.
	Truncated bool
	// Malformed tells that the provider withheld a call that it could not parse.
	Malformed bool
}

// Target is a model and the way to reach it.
type Target struct {
	Endpoint
	// ID is the provider's own name for the model.
	ID string
	// Like is the maker's name for it, if the settings give one.
	Like string
	// MaxOutput limits a reply's tokens. Zero leaves that to the provider.
	MaxOutput int64
	// Effort is one of settings.Efforts, or "" to leave that to the provider.
	Effort string
	// Vendor is the built-in provider that the server behaves like, if any.
	Vendor string
	// Quirks are set by Adapt, which keeps those that it learns in Memory.
	Quirks Quirks
	Memory *Memory
}

// Kind returns the name that tells what the model takes. A deployment's own may be anything.
func (t Target) Kind() string { return cmp.Or(t.Like, t.ID) }

// name returns provider/model.
func (t Target) name() string { return t.Provider + "/" + t.ID }
