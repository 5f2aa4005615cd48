package safetext

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestInert(t *testing.T) {
	for _, kept := range []string{
		"", "# A\n\n- `Vec<T>` and a < b\n\n```html\n<img src=x>\n```", "[a](https://a.example) <https://a.example> [b](src/b.go) [c](c.go:12)",
		"| a |\n| - |\n| `<b>` |",
	} {
		assert.Equal(t, kept, Inert(kept))
	}
	for _, active := range []string{
		"<script>a</script>", "a <img src=x>", "> - <!-- hides", "![a](https://a.example/leak)", "[r]: https://a.example/leak",
		"[a](JavaScript:a)", "[a](&#106;avascript&colon;a)", "[a](< command:a>)", "<command:a>", "```\nnever closed",
		"| a | b |\n| - | - |\n| `a | <img src=x>` |",
	} {
		assert.Equal(t, Fenced("markdown", active), Inert(active))
	}
}
