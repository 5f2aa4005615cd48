package tui

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"agentls/clients/tui/screen"
	"agentls/session/state"
)

// lend gives the terminal to another program. Events go on meanwhile, and are printed after.
func (a *app) lend(use func() error) error {
	a.flushDraft()
	a.leaveCanvas()
	a.away = true
	a.terminal.Release()
	a.mu.Unlock()
	err := use()
	a.mu.Lock()
	a.away = false
	if !a.closed {
		if err := a.terminal.Acquire(); err != nil {
			a.quit(err)
		}
		a.resize()
		a.regainPane()
		if a.sheets.top() != nil {
			a.cover()
		}
	}
	return err
}

func (a *app) suspend() {
	a.report(a.lend(func() error {
		a.sayAway()
		return screen.Suspend()
	}))
	a.watch.told = nil
}

func (a *app) editExternally() {
	fallback := "vi"
	if runtime.GOOS == "windows" {
		fallback = "notepad"
	}
	command := cmp.Or(a.config.Env.Get("VISUAL"), a.config.Env.Get("EDITOR"), fallback)
	noting := a.dock.noting()
	asked := a.dock.question
	composed := a.editor.Text()
	text := a.field().Text()
	err := a.lend(func() (err error) {
		text, err = editInFile(command, text)
		return err
	})
	if err != nil {
		a.report(fmt.Errorf("%s did not edit the prompt (%w); $VISUAL or $EDITOR names the editor", command, err))
		return
	}
	// Events went on meanwhile: the approval may have closed, or text may have come into the composer.
	switch {
	case noting && a.dock.question != nil && a.dock.question.ID == asked.ID:
		a.dock.note.SetText(text)
		a.dock.noteEdited = true
	case noting:
		a.putBack(state.Unsent{Prompts: []string{text}}, nil)
	default:
		if arrived := strings.TrimSpace(strings.TrimSuffix(a.editor.Text(), composed)); arrived != "" {
			text = arrived + "\n\n" + text
		}
		a.editor.SetDraft(state.Draft{Text: text, Cursor: len(text), Attachments: a.editor.Draft().Attachments})
		a.edited = true
		a.menu = menu{}
	}
}

func editInFile(command, text string) (string, error) {
	argv, err := shell.Fields(command, nil)
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp("", "agentls-prompt-*.md")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(text)
	if err := cmp.Or(err, file.Close()); err != nil {
		return "", err
	}
	argv = append(argv, file.Name())
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return "", err
	}
	edited, err := os.ReadFile(file.Name())
	text = strings.ReplaceAll(strings.TrimPrefix(string(edited), "\uFEFF"), "\r\n", "\n")
	return strings.TrimRight(text, "\n"), err
}
