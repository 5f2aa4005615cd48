package api

import "agentls/session/state"

// The methods between the server and a client that is an editor.
const (
	// ApprovalPreview returns the whole texts behind an edit approval's diffs, as its review would apply them.
	ApprovalPreview Request[PreviewParams, FilesResult] = "approval/preview"
	// EditorRewrite rewrites part of an open document from an instruction, through
	// workspace/applyEdit, and returns once that is applied.
	EditorRewrite Request[RewriteParams, Null] = "editor/rewrite"

	// EditorDiagnostics asks what the editor's language servers report.
	EditorDiagnostics ServerRequest[DiagnosticsParams, DiagnosticsResult] = "editor/diagnostics"
	// EditorSave asks the editor to save a document, without formatting it.
	EditorSave ServerRequest[SaveParams, Null] = "editor/save"
	// EditorFilesChanged tells that agentls has written files, so buffers without unsaved changes may need reloading.
	EditorFilesChanged ServerNotification[struct{}] = "editor/filesChanged"
)

// PreviewParams are the params of approval/preview.
type PreviewParams struct {
	SessionID  string `json:"sessionId"`
	ApprovalID string `json:"approvalId"`
}

// FilesResult lists changed files.
type FilesResult struct {
	Files []state.FileChange `json:"files"`
	// Remark goes below the files of session/changes. It tells what is left out, or why there are none.
	Remark string `json:"remark,omitzero"`
}

// RewriteParams are the params of editor/rewrite.
type RewriteParams struct {
	// SessionID names the session whose model and folder are used; its transcript stays as it is.
	SessionID   string `json:"sessionId,omitzero"`
	URI         string `json:"uri"`
	Range       Range  `json:"range"`
	Instruction string `json:"instruction"`
}

// Range is LSP's range.
type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// Position is LSP's position, in the negotiated encoding.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

// DiagnosticsParams are the params of editor/diagnostics.
type DiagnosticsParams struct {
	// URI names one document. Without it, all count.
	URI string `json:"uri,omitzero"`
	// WaitMs is set after an edit: the editor answers once the document's
	// diagnostics have changed, or after this long. Where no language server
	// looks at the document, it answers at once.
	WaitMs int `json:"waitMs,omitzero"`
}

// DiagnosticsResult is the result of editor/diagnostics.
type DiagnosticsResult struct {
	Diagnostics []Diagnostic `json:"diagnostics"`
}

// Diagnostic is one finding of a language server.
type Diagnostic struct {
	URI string `json:"uri"`
	// Line counts from 0, as in LSP.
	Line int `json:"line"`
	// Severity is LSP's: 1 for an error, up to 4 for a hint.
	Severity int    `json:"severity"`
	Message  string `json:"message"`
	Source   string `json:"source,omitzero"`
}

// SaveParams are the params of editor/save.
type SaveParams struct {
	URI string `json:"uri"`
	// Version is the one to save. If the person has typed since, the editor answers with an error.
	Version int `json:"version"`
}
