package picture

import (
	"image"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session/history"
)

func showing(role history.Role, content []byte) history.Message {
	return history.Message{ID: 1, Role: role, Images: []history.Image{encoded(pngType, content)}}
}

var reply = history.Message{ID: 1, Role: history.RoleAssistant}

func count(past []history.Message) (images int) {
	for _, m := range past {
		images += len(m.Images)
	}
	return images
}

func TestOldImagesLeaveInBatchesAndCanBeReadAgain(t *testing.T) {
	dir := t.TempDir()
	past := []history.Message{showing(history.RoleUser, blank(t, 99, 99))}
	var batches []int
	for i := range 50 {
		past = append(past, reply, showing(history.RoleTool, blank(t, i+1, 1)))
		if pruned, left := Prune(past, dir); pruned != nil {
			past, batches = pruned, append(batches, left)
		}
		assert.Len(t, past[len(past)-1].Images, 1, "the model has yet to see it")
	}
	assert.Equal(t, []int{8, 8, 8, 8, 8}, batches)
	assert.Equal(t, 11, count(past))
	assert.Len(t, past[0].Images, 1, "the person's image stays")

	assert.Zero(t, past[2].ID, "it has changed")
	_, path, _ := strings.Cut(strings.TrimSuffix(past[2].Text, "]"), "To see it again, read ")
	saved, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, blank(t, 1, 1), saved)
}

func TestOnePromptCannotExceedARequest(t *testing.T) {
	for size, want := range map[int]int{100: maxCurrent, maxBytes: 17} {
		prompt := showing(history.RoleUser, make([]byte, size))
		prompt.Images = slices.Repeat(prompt.Images, 100)
		pruned, left := Prune([]history.Message{prompt}, t.TempDir())
		assert.Equal(t, want, count(pruned))
		assert.Equal(t, 100-want, left)
	}
}

func TestAStoredImageThatIsTooLargeIsScaledOnce(t *testing.T) {
	past := []history.Message{showing(history.RoleUser, blank(t, 9000, 90)), reply}
	pruned, left := Prune(past, t.TempDir())
	assert.Zero(t, left)
	assert.Equal(t, image.Pt(2000, 20), decode(t, pruned[0].Images[0]).Bounds().Size())
	assert.Equal(t, 9000, decode(t, past[0].Images[0]).Bounds().Dx(), "a recorded message never changes")
	again, _ := Prune(pruned, t.TempDir())
	assert.Nil(t, again)
}
