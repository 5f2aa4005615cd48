package scenarios

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

func writeImage(t *testing.T, bed *testbed.Bed, name string, width, height int) {
	var content bytes.Buffer
	require.NoError(t, png.Encode(&content, image.NewGray(image.Rect(0, 0, width, height))))
	bed.Write(name, content.String())
}

func imagesIn(request scripted.Request) int { return bytes.Count(request.Body, []byte(`"media_type"`)) }

// The scripted Anthropic refuses a side over 8,000 pixels, and over 2,000 in a request with more than 20 images.
func TestFiftyScreenshotsAreNeverRefusedAndFewAreSentAgain(t *testing.T) {
	bed := testbed.New(t)
	writeImage(t, bed, "design.png", 9000, 90)
	saved := regexp.MustCompile(`To see it again, read ([^\]]+)\]`)
	model := bed.Model(func(request scripted.Request) scripted.Reply {
		switch step := request.Index; {
		case step < 50:
			return scripted.Use("read", scripted.Args{"path": fmt.Sprint(step, ".png")})
		case step == 50:
			return scripted.Use("read", scripted.Args{"path": saved.FindStringSubmatch(history(request))[1]})
		}
		return scripted.Say("Done.")
	})
	for i := range 50 {
		writeImage(t, bed, fmt.Sprint(i, ".png"), 8001, i+1)
	}
	bed.Configure(fmt.Sprintf("providers.anthropic.base_url = %q\n", model.URL))
	bed.Setenv("ANTHROPIC_API_KEY", testbed.Key)
	bed.Setenv("AGENTLS_MODEL", "anthropic/"+scripted.Model)
	session := bed.Editor("--standalone").NewSession(api.NewParams{Mode: state.ModeAsk})
	seen := transcript(session.Turn("match @design.png"))

	requests := model.Requests()
	require.Len(t, requests, 52, seen)
	assert.Contains(t, requests[0].Path, "messages")
	assert.Contains(t, requests[0].Messages[0].Text, "Image 1 is attached. It is scaled from 9000×90 to 2000×20 pixels.")
	var batches int
	for i, request := range requests[1:] {
		assert.LessOrEqual(t, imagesIn(request), 12)
		assert.Equal(t, 1, request.Messages[0].Images, "the person's image stays")
		if imagesIn(request) <= imagesIn(requests[i]) {
			batches++
		}
	}
	assert.Equal(t, 5, batches)
	assert.Contains(t, history(requests[51]), "images/image-")
	assert.Equal(t, imagesIn(requests[50])+1, imagesIn(requests[51]), "a dropped image is read again, unasked")

	testbed.Call(session.Editor, api.SessionUndo, api.SessionParams{SessionID: session.ID})
	session.Turn("anew")
	assert.Zero(t, imagesIn(lastRequest(model)))
}
