package attachments

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/environ"
	"agentls/session/config"
	"agentls/session/history"
	"agentls/session/masks"
	"agentls/session/policy"
	"agentls/session/secret"
	"agentls/session/state"
	"agentls/session/workspace"
)

func masksIn(t *testing.T, files map[string]string) masks.Masks {
	dir := workspace.RealPath(t.TempDir())
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	env := environ.Env{"HOME=" + t.TempDir()}
	return masks.Masks{
		Config: config.Config{Cwd: dir, Env: env}, Memory: &secret.Memory{}, Origin: dir,
		Files: workspace.NewHub().Open(dir, nil),
		Rules: func() policy.Rules { return policy.Rules{Root: dir, Home: env.Home(), Env: env, Mode: state.ModeAsk} },
	}
}

func TestAMentionedFileComesMaskedAndWithPlainLineEnds(t *testing.T) {
	const token = "dummy-9f8e7d6c5b4a3210"
	secrets := masksIn(t, map[string]string{".env": "API_TOKEN=" + token, "a b.txt": "\uFEFFone\r\n" + token + "\r\n"})
	prompt := Prompt{Text: `see @"a b.txt"`, Masks: secrets}

	paragraphs, failures := prompt.Attach(t.Context(), &history.Message{})
	assert.Empty(t, failures)
	require.Len(t, paragraphs, 1)
	assert.Contains(t, paragraphs[0], "Attached a b.txt:\n```\none\n")
	assert.NotContains(t, paragraphs[0], token)
}

func TestAKeyIsAttachedOnlyIfThePersonNamesIt(t *testing.T) {
	secrets := masksIn(t, map[string]string{"id_rsa": "dummy"})
	attached := []state.Attachment{{Kind: state.AttachmentFile, Path: "id_rsa"}}
	for _, c := range []struct {
		text           string
		typed, refused bool
	}{{"look", true, true}, {"look at @id_rsa", false, true}, {"look at @id_rsa", true, false}} {
		_, failures := Prompt{Text: c.text, Typed: c.typed, Attachments: attached, Masks: secrets}.Attach(t.Context(), &history.Message{})
		assert.Equal(t, c.refused, len(failures) == 1, "%+v: %v", c, failures)
	}
}

func TestADroppedScreenshotIsFoundHoweverItsNameIsTyped(t *testing.T) {
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 1, 1))))
	secrets := masksIn(t, map[string]string{"Shot at 9.41\u202fAM.png": picture.String()})
	for _, prompt := range []Prompt{
		{Text: `see @"Shot at 9.41 AM.png"`},
		{Text: `see 'Shot at 9.41 AM.png'.`},
		{Text: "see Shot\\ at\\ 9.41\u202fAM.png"},
		{Text: `@Shot\ at\ 9.41\ AM.png`, Attachments: []state.Attachment{{Path: "Shot at 9.41 AM.png"}}},
	} {
		var message history.Message
		prompt.Masks = secrets
		_, failures := prompt.Attach(t.Context(), &message)
		assert.Empty(t, failures, prompt.Text)
		assert.Len(t, message.Images, 1, prompt.Text)
	}
}
