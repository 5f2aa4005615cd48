// Package pdf gets the text of a PDF from Poppler's pdftotext.
//
// Go's own PDF libraries lose the spaces between words in common files. A process of its own also means that no
// file can crash the daemon or hold it up.
package pdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"agentls/internal/base/environ"
	"agentls/session/config"
	"agentls/session/workspace"
	"agentls/terminal"
)

const (
	timeout = 30 * time.Second
	maxText = 8 << 20
	pageEnd = "\f"
)

// Is reports whether content is a PDF. Readers allow bytes before the mark, but source code may hold it too,
// so such a file must be named as a PDF.
func Is(name string, content []byte) bool {
	at := bytes.Index(content[:min(len(content), 1024)], []byte("%PDF-"))
	return at == 0 || at > 0 && Named(name)
}

// Named reports whether a name is that of a PDF.
func Named(name string) bool { return strings.EqualFold(filepath.Ext(name), ".pdf") }

// Reader runs pdftotext for one turn.
type Reader struct {
	Runner *terminal.Runner
	Config config.Config
}

// File returns the text of the PDF at an absolute path, with a line that names each page.
func (r Reader) File(ctx context.Context, path string) (string, error) { return r.read(ctx, path, nil) }

// Content is File for a PDF that is in no file.
func (r Reader) Content(ctx context.Context, content []byte) (string, error) {
	return r.read(ctx, "-", content)
}

func (r Reader) read(ctx context.Context, file string, input []byte) (string, error) {
	env := r.Config.Env.Without(r.Config.Settings.KeyVariables()...)
	program, err := find(env, r.Config.Cwd)
	if err != nil {
		return "", err
	}
	limited, stop := context.WithTimeout(ctx, timeout)
	defer stop()
	text, complaints := capped{limit: maxText, full: stop}, capped{limit: 4 << 10, full: func() {}}
	// Without -layout, a table comes column by column.
	cmd := exec.Command(program, "-layout", "-enc", "UTF-8", "-eol", "unix", file, "-")
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = env, bytes.NewReader(input), &text, &complaints
	cmd.WaitDelay = time.Second
	process, err := r.Runner.Start(cmd)
	if err != nil {
		return "", err
	}
	defer process.Stop()
	defer context.AfterFunc(limited, process.Stop)()
	limitMemory(cmd.Process.Pid)
	err = process.Wait()

	pages := strings.Split(string(text.kept), pageEnd)
	pages = pages[:len(pages)-1] // What follows the last page's end is empty, or cut off.
	hasText := strings.TrimSpace(strings.Join(pages, "")) != ""
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case hasText && (err != nil || limited.Err() != nil):
		const rest = "[The text stops here. For later pages, run pdftotext -layout -f %d FILE -]\n"
		return numbered(pages) + fmt.Sprintf(rest, len(pages)+1), nil
	case hasText:
		return numbered(pages), nil
	case limited.Err() != nil:
		return "", errors.New("the PDF is too large or too slow; try some pages with pdftotext -f N -l M FILE -")
	case err != nil:
		return "", explain(string(complaints.kept), err)
	}
	return "", errors.New("the PDF has no text, so it may be a scan; " +
		"make images of some pages with pdftoppm -png -f 1 -l 3 FILE PREFIX, and read those")
}

// find returns pdftotext, but none in the workspace: an agent could have written that, and it runs unasked.
func find(env environ.Env, cwd string) (string, error) {
	program, err := env.LookPath("pdftotext")
	if err != nil {
		return "", errors.New("it is a PDF, and pdftotext is not installed; it comes with Poppler " +
			"(apt install poppler-utils, brew install poppler). A library such as pypdf can get the text too")
	}
	if workspace.Holds(cwd, program) || workspace.Holds(workspace.RealPath(cwd), workspace.RealPath(program)) {
		return "", errors.New("it is a PDF, and pdftotext lies in the working folder; run that as a command")
	}
	return program, nil
}

// explain does not quote pdftotext, whose complaints may hold the file's bytes.
func explain(complaints string, err error) error {
	if strings.Contains(complaints, "Incorrect password") {
		return errors.New("the PDF needs a password; with that, run pdftotext -upw PASSWORD FILE -")
	}
	return fmt.Errorf("the PDF is damaged or too complex, and pdftotext gave up (%w)", err)
}

func numbered(pages []string) string {
	var text strings.Builder
	for i, page := range pages {
		if page = strings.Trim(page, "\n"); strings.TrimSpace(page) == "" {
			fmt.Fprintf(&text, "[page %d of the PDF has no text]\n", i+1)
		} else {
			fmt.Fprintf(&text, "[page %d]\n%s\n", i+1, page)
		}
	}
	return strings.ToValidUTF8(strings.ReplaceAll(text.String(), "\x00", ""), "\uFFFD")
}

// capped keeps the start of what is written, and calls full once there is more.
type capped struct {
	kept  []byte
	limit int
	full  func()
}

func (c *capped) Write(p []byte) (int, error) {
	room := c.limit - len(c.kept)
	if len(p) > room {
		c.full()
	}
	c.kept = append(c.kept, p[:min(len(p), room)]...)
	return len(p), nil
}
