package api

import (
	"encoding/json"

	"agentls/session/state"
)

// The methods between the server and a client that is an editor.
const (
	// ApprovalPreview returns the whole texts behind an edit approval's diffs, as its review would apply them.
	ApprovalPreview Request[PreviewParams, FilesResult] = "approval/preview"
	// EditorRewrite rewrites part of an open document from an instruction, through
	// workspace/applyEdit, and returns once that is applied.
	EditorRewrite Request[RewriteParams, Null] = "editor/rewrite"

	// EditorDiagnostics asks what the editor's language servers report.
	EditorDiagnostics ServerRequest[DiagnosticsParams, DiagnosticsResult] = "editor/diagnostics"
	// EditorLookup puts a question to the language server that the editor runs for a file, which need not be open.
	EditorLookup ServerRequest[LookupParams, LookupResult] = "editor/lookup"
	// EditorDiskChanged comes before those two, and names files of which the language servers are to hear first.
	EditorDiskChanged ServerRequest[DiskChangedParams, Null] = "editor/diskChanged"
	// EditorSave asks the editor to save a document, without formatting it.
	EditorSave ServerRequest[SaveParams, Null] = "editor/save"
	// EditorFilesChanged tells that agentls has written files, so buffers without unsaved changes may need reloading.
	EditorFilesChanged ServerNotification[struct{}] = "editor/filesChanged"
)

// PreviewParams are the params of approval/preview.
type PreviewParams struct {
	SessionID  string `json:"sessionId"`
	ApprovalID string `json:"approvalId"`
	// Uncut is the path of one of the diffs. The result then has only that, with no texts. Its patch has all hunks,
	// ticked or not, and all of each line, up to 8 MiB.
	Uncut string `json:"uncut,omitzero"`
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
	SessionID string `json:"sessionId,omitzero"`
	URI       string `json:"uri"`
	Range     Range  `json:"range"`
	// MoreRanges are further selections. Each is rewritten by itself, and all are replaced in one edit.
	MoreRanges  []Range `json:"moreRanges,omitzero"`
	Instruction string  `json:"instruction"`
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
	// URI limits the answer to one open document. Without it, all count.
	URI string `json:"uri,omitzero"`
	// Files are the URIs of files, open or not, that the language servers are to look at first.
	Files []string `json:"files,omitzero"`
	// WaitMs is how long they get for that. Without it the editor answers at once, with what it has.
	WaitMs int `json:"waitMs,omitzero"`
}

// DiagnosticsResult is the result of editor/diagnostics.
type DiagnosticsResult struct {
	Diagnostics []Diagnostic `json:"diagnostics"`
	// Served are those of the params' files for which the editor runs a language server.
	Served []string `json:"served,omitzero"`
	// Checked are the files, asked for or not, that a language server has looked at as they are now.
	Checked []string `json:"checked,omitzero"`
	// Whole are those of them whose server has checked all of their project.
	Whole []FileInProject `json:"whole,omitzero"`
	// Busy tells that a language server was still at work.
	Busy bool `json:"busy,omitzero"`
}

// FileInProject is a file and its project's folder, as URIs.
type FileInProject struct {
	URI     string `json:"uri"`
	Project string `json:"project"`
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

// LookupParams are the params of editor/lookup.
type LookupParams struct {
	// Method is LSP's textDocument/definition, references (with the declaration), hover, rename or
	// documentSymbol, or workspace/symbol. The editor applies no edit.
	Method string `json:"method"`
	URI    string `json:"uri"`
	// Position counts in UTF-16, whatever was negotiated.
	Position Position `json:"position"`
	// Name is the query of workspace/symbol, or the new name of a rename.
	Name string `json:"name,omitzero"`
	// WaitMs is how long a language server gets to start, index and answer.
	WaitMs int `json:"waitMs,omitzero"`
}

// LookupResult is the result of editor/lookup.
type LookupResult struct {
	// Served tells that the editor has a language server for the file.
	Served bool `json:"served"`
	// Result is LSP's result of the method.
	Result json.RawMessage `json:"result,omitzero"`
	// PositionEncoding is that of Result, if it is not utf-16.
	PositionEncoding string `json:"positionEncoding,omitzero"`
	// Busy tells that the language server is still starting or indexing.
	Busy bool `json:"busy,omitzero"`
}

// DiskChangedParams are the params of editor/diskChanged.
type DiskChangedParams struct {
	Changes []FileEvent `json:"changes"`
}

// FileEvent is LSP's. It may name a folder.
type FileEvent struct {
	URI string `json:"uri"`
	// Type is 1 for created, 2 for changed and 3 for deleted.
	Type int `json:"type"`
}

// SaveParams are the params of editor/save.
type SaveParams struct {
	URI string `json:"uri"`
	// Version is the one to save. If the person has typed since, the editor answers with an error.
	Version int `json:"version"`
}
