package scripted

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func TestAnthropicsLimitsOnImages(t *testing.T) {
	for _, c := range []struct {
		height, count int
		refusal       string
	}{{8000, 20, ""}, {8001, 1, "size: 8000 pixels"}, {2001, 21, "2000 pixels"}, {2000, 100, ""}, {1, 101, "too much"}} {
		var file bytes.Buffer
		require.NoError(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, 1, c.height))))
		block := fmt.Sprintf(`{"type":"image","source":{"data":%q}},`, base64.StdEncoding.EncodeToString(file.Bytes()))
		blocks := "[" + strings.TrimSuffix(strings.Repeat(block, c.count), ",") + "]"
		for _, content := range []string{blocks, `[{"type":"tool_result","content":` + blocks + `}]`} {
			err := checkImages(gjson.Parse(`{"messages":[{"content":"hi"},{"content":` + content + `}]}`))
			if c.refusal == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, c.refusal)
			}
		}
	}
}
