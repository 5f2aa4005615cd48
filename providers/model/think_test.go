package model

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestThinkTagsInPiecesOfEachSize(t *testing.T) {
	for text, want := range map[string]Delta{
		"<think>1 < 2</think>\n\n  Yes.\n\nSo.": {Reasoning: "1 < 2", Text: "  Yes.\n\nSo."},
		"\n<think></think>Yes.":                 {Text: "Yes."},
		"<think>cut off </thi":                  {Reasoning: "cut off </thi"},
		"Write <think>this</think>.":            {Text: "Write <think>this</think>."},
		" <thing>":                              {Text: " <thing>"},
		"<th":                                   {Text: "<th"},
	} {
		for size := 1; size <= len(text); size++ {
			var tags ThinkTags
			var got Delta
			add := func(d Delta) { got.Reasoning, got.Text = got.Reasoning+d.Reasoning, got.Text+d.Text }
			for piece := range slices.Chunk([]byte(text), size) {
				add(tags.Split(string(piece)))
			}
			add(tags.Rest())
			assert.Equal(t, want, got, "%q in pieces of %d", text, size)
		}
	}
}
