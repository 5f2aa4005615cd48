package stored

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachKeyKeepsItsOwnValue(t *testing.T) {
	const pins, count = Key[[]string]("pins"), Key[int]("count")
	var session InMemory
	assert.Empty(t, pins.Get(&session))

	pins.Change(&session, func(all *[]string) { *all = append(*all, "a") })
	earlier := session.Stored()
	pins.Change(&session, func(all *[]string) { *all = append(*all, "not UTF-8: \xff") })
	count.Change(&session, func(n *int) { *n++ })

	assert.Equal(t, []string{"a", "not UTF-8: \uFFFD"}, pins.Get(&session))
	assert.Equal(t, 1, count.Get(&session))
	assert.Equal(t, Values{"pins": []byte(`["a"]`)}, earlier, "a save that is under way keeps what it was given")
}
