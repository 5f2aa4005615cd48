//go:build unix

package tui_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/jsonrpc2"

	"agentls/internal/base/rpc"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func TestADraftThatOvertakesTheAnswerToOursIsShown(t *testing.T) {
	bed, _ := newBed(t)
	editor := bed.Editor()
	session := editor.NewSession(api.NewParams{})
	w := chat(t, bed, "--session", session.ID, "--server", serverThatAnswersLate(t, "theirs"))
	w.press("a")
	session.Await("our draft", func(s state.Snapshot) bool { return s.Draft.Text == "a" })
	testbed.Call(editor, api.DraftUpdate, api.DraftParams{SessionID: session.ID, DraftSeq: 1, Text: "theirs"})
	w.awaitComposer("theirs")
}

// serverThatAnswersLate returns the command of a server whose answer to a draft follows the update that holds a text.
func serverThatAnswersLate(t *testing.T, text string) string {
	dir := t.TempDir()
	said, heard := filepath.Join(dir, "said"), filepath.Join(dir, "heard")
	require.NoError(t, syscall.Mkfifo(said, 0o600))
	require.NoError(t, syscall.Mkfifo(heard, 0o600))
	go func() {
		from, err := os.Open(said)
		assert.NoError(t, err)
		defer from.Close()
		to, err := os.OpenFile(heard, os.O_WRONLY, 0)
		assert.NoError(t, err)
		stream := rpc.NewStream(struct {
			io.Reader
			io.WriteCloser
		}{from, to})
		defer stream.Close()
		relay(stream, text)
	}()
	return "sh -c 'cat " + heard + " & exec agentls serve > " + said + "'"
}

func relay(stream jsonrpc2.Stream, text string) {
	ctx := context.Background()
	var held jsonrpc2.Message
	for {
		message, _, err := stream.Read(ctx)
		if err != nil {
			return
		}
		if answer, ok := message.(*jsonrpc2.Response); ok && strings.HasPrefix(string(answer.Result()), `{"version"`) {
			held = message
			continue
		}
		_, _ = stream.Write(ctx, message)
		if update, ok := message.(*jsonrpc2.Notification); ok && strings.Contains(string(update.Params()), text) {
			if held == nil {
				held, _, _ = stream.Read(ctx) // It has been overtaken without our help.
			}
			_, _ = stream.Write(ctx, held)
		}
	}
}
