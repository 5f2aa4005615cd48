package picture

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentls/session/history"
)

// Old images leave in batches, because each change to a history voids the provider's cache from there on.
const (
	// A batch is due when the old images exceed one of these. It leaves the newest few.
	maxOld, maxOldBytes = 10, 4 << 20
	keptOld             = 3
	// Current images leave only to keep a request within Anthropic's 100 images and Gemini's 20 MB.
	maxCurrent, maxCurrentBytes = 80, 12 << 20
)

// place is where an image lies in a history.
type place struct{ message, image int }

// Prune returns a history without its old images once a batch is due, and how many have left. They are saved in dir,
// and their messages say where. An image that was stored at a size that providers refuse is scaled.
// It returns nil if the history can stay as it is.
func Prune(past []history.Message, dir string) (pruned []history.Message, left int) {
	leaving := due(past)
	for i := range past {
		m := past[i]
		stays := func(j int) bool { return !slices.Contains(leaving, place{i, j}) }
		changed := false
		for j, image := range m.Images {
			changed = changed || !stays(j) || oversized(image)
		}
		if !changed {
			continue
		}
		m.ID, m.Images = 0, nil
		for j, image := range past[i].Images {
			var note string
			if stays(j) {
				note = refit(&m, image)
			} else {
				note = "An image was dropped here to make room. " + save(image, dir)
				left++
			}
			if note != "" {
				m.Text = strings.TrimSpace(m.Text + "\n\n[" + note + "]")
			}
		}
		if pruned == nil {
			pruned = slices.Clone(past)
		}
		pruned[i] = m
	}
	return pruned, left
}

// due returns the images that should leave now. The current ones are those that the model has yet to see, and those of
// the person's latest prompt with images, such as a design to work from. All others are old.
func due(past []history.Message) (leaving []place) {
	var old []place
	var oldBytes, current, currentBytes int
	var replied, prompted bool
	for i := range slices.Backward(past) {
		m := &past[i]
		replied = replied || m.Role == history.RoleAssistant
		isCurrent := !replied || m.Role == history.RoleUser && !prompted
		prompted = prompted || m.Role == history.RoleUser && len(m.Images) > 0
		for j, image := range slices.Backward(m.Images) {
			size := min(len(image.Data), maxEncoded) // A larger one will be scaled.
			switch {
			case !isCurrent:
				old = append(old, place{i, j})
				oldBytes += size
			case current < maxCurrent && currentBytes+size <= maxCurrentBytes:
				current++
				currentBytes += size
			default:
				leaving = append(leaving, place{i, j})
			}
		}
	}
	if len(old) > maxOld || oldBytes > maxOldBytes {
		leaving = append(leaving, old[keptOld:]...)
	}
	return leaving
}

// refit adds a stored image to a message, within the limits. It returns what the model should know of that.
func refit(m *history.Message, image history.Image) (note string) {
	if oversized(image) {
		content, _ := base64.StdEncoding.DecodeString(image.Data) // Fit tells if it is damaged.
		fitted, scaled, err := Fit(content)
		if err != nil {
			return fmt.Sprintf("An image is left out: %v.", err)
		}
		if image = fitted; scaled != "" {
			note = "An image was too large. " + scaled
		}
	}
	m.Images = append(m.Images, image)
	return note
}

// save keeps an image, since one that was pasted or that a tool made exists nowhere else. It tells how to see it again.
func save(image history.Image, dir string) string {
	content, _ := base64.StdEncoding.DecodeString(image.Data) // read tells if it is damaged.
	sum := sha256.Sum256(content)
	path := filepath.Join(dir, fmt.Sprintf("image-%x.%s", sum[:6], filepath.Base(image.MimeType)))
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		err = os.WriteFile(path, content, 0o600)
	}
	if err != nil {
		return "To see it again, repeat the call or ask the user for it."
	}
	return "To see it again, read " + path
}
