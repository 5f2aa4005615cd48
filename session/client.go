package session

import (
	"agentls/session/client"
	"agentls/session/config"
)

// The names by which the files of this package know these.
type (
	Client = client.Client
	Config = config.Config
	Chosen = config.Chosen
	Link   = config.Link
)

// NativeAgent is the id of the agent that agentls brings along.
const NativeAgent = config.NativeAgent
