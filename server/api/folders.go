package api

import "agentls/session/state"

// The methods for a client that has no folder open, and starts a session in one.
const (
	// FolderList lists the client's own folder and those of earlier sessions, but no worktree and none that is gone.
	FolderList Request[struct{}, FoldersResult] = "folder/list"
	// FolderAgents lists the agents that a new session in a folder could have.
	FolderAgents Request[FolderParams, AgentsResult] = "folder/agents"
)

// FoldersResult is the result of folder/list.
type FoldersResult struct {
	// Folders are absolute paths, the last used first.
	Folders []string `json:"folders"`
}

// FolderParams name a folder.
type FolderParams struct {
	Cwd string `json:"cwd"`
}

// AgentsResult is the result of folder/agents.
type AgentsResult struct {
	// Agents start with those that are ready. The detail of any other tells what stands in its way.
	Agents []state.Choice `json:"agents"`
}
