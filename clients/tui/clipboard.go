package tui

import (
	"encoding/base64"
	"fmt"
	"mime"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"agentls/clients/tui/markdown"
	"agentls/internal/base/cut"
	"agentls/internal/base/environ"
	"agentls/internal/base/safetext"
	"agentls/session/state"
)

// maxImageBytes bounds the image data in a draft. The server reads a larger file by itself.
const maxImageBytes = 5 << 20

func (a *app) paste(text string) {
	switch {
	case a.paging != nil && a.paging.pager.Query != nil:
		a.paging.pager.Query.Insert(safetext.Line(text))
	case a.paging != nil:
	case a.picker != nil:
		a.picker.query.Insert(safetext.Line(text))
		a.search(a.picker)
	case a.sheets.top() != nil:
		if field := a.sheets.top().Field(); field != nil {
			field.Paste(text)
		}
	case a.dock.noting():
		a.dock.note.Paste(text)
		a.typed()
	default:
		image, err := readImage(text, a.config.Env)
		a.report(err)
		if image != nil {
			a.editor.Attach(*image)
		} else {
			a.editor.Paste(text)
		}
		a.typed()
	}
}

// readImage returns the image that a pasted or dropped path names, or nil when it names none.
func readImage(pasted string, env environ.Env) (*state.Attachment, error) {
	path := strings.Trim(strings.TrimSpace(pasted), `'"`)
	if !slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, strings.ToLower(filepath.Ext(path))) {
		return nil, nil
	}
	if link, err := url.Parse(path); err == nil && link.Scheme == "file" {
		path = link.Path
	} else if filepath.Separator == '/' { // Terminals escape a dropped path for the shell.
		path = strings.NewReplacer(`\\`, `\`, `\`, "").Replace(path)
	}
	path = env.ExpandHome(path)
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, nil //nolint:nilerr // Then the paste is text.
	}
	if info.Size() > maxImageBytes {
		path, err = filepath.Abs(path)
		return &state.Attachment{Kind: state.AttachmentImage, Path: path}, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot attach the image: %w", err)
	}
	return &state.Attachment{
		Kind: state.AttachmentImage, Path: path,
		Data: base64.StdEncoding.EncodeToString(data), MimeType: mime.TypeByExtension(filepath.Ext(path)),
	}, nil
}

// copyReply copies the last reply, and first offers its code blocks if it has any.
func (a *app) copyReply() {
	choices := []state.Choice{{Text: a.lastReply, Label: "The whole reply"}}
	for i, code := range markdown.CodeBlocks(a.lastReply) {
		first := cut.FirstLine(code)
		choices = append(choices, state.Choice{Text: code, Label: fmt.Sprint("Code block ", i+1), Detail: first})
	}
	switch {
	case a.lastReply == "":
		a.hint = "There is no reply to copy"
	case len(choices) == 1:
		a.copy(a.lastReply)
	default:
		search := func(query string, found func([]state.Choice, error)) {
			found(slices.DeleteFunc(slices.Clone(choices), func(c state.Choice) bool {
				return !strings.Contains(strings.ToLower(c.Label+" "+c.Detail), strings.ToLower(query))
			}), nil)
		}
		a.openPicker(&picker{title: "Copy", choose: a.copy, search: search})
	}
}

// copy goes through the terminal, which works over ssh too.
func (a *app) copy(text string) {
	text = safetext.Text(text)
	a.terminal.Send(ansi.SetSystemClipboard(text))
	a.hint = "Copied"
	if a.config.Env.Get("TMUX") == "" {
		return
	}
	// By default, tmux passes on no program's clipboard sequence but its own.
	cmd := exec.Command("tmux", "load-buffer", "-w", "-")
	cmd.Stdin = strings.NewReader(text)
	go func() {
		if err := cmd.Run(); err != nil {
			a.update(func() { a.hint = "tmux did not copy it; try: tmux set -g set-clipboard on" })
		}
	}()
}
