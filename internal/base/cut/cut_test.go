package cut

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNoCharacterIsTorn(t *testing.T) {
	assert.Equal(t, "a", Head("aéb", 2))
	assert.Equal(t, "aéb", Head("aéb", 9))
	assert.Equal(t, "b", Tail("aéb", 2))
	assert.Equal(t, "aéb", Tail("aéb", 9))
	for offset, want := range map[int]int{-1: 0, 1: 1, 2: 1, 3: 3, 9: 4} {
		assert.Equal(t, want, Boundary("aéb", offset), "offset %d", offset)
	}
	assert.Zero(t, Boundary("\x80\x80", 1), "a text that starts within a character")
}

func TestLines(t *testing.T) {
	assert.Equal(t, "one", FirstLine("\n  one\ntwo"))
	for lines, want := range []string{"", "c", "\nc", "a\n\nc", "a\n\nc"} {
		assert.Equal(t, want, LastLines("a\n\nc", lines), "%d lines", lines)
	}
}
