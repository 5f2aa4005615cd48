package guarded

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
)

func TestAPanicGivesTheLockBack(t *testing.T) {
	var count Value[int]
	assert.Panics(t, func() {
		count.With(func(n *int) {
			*n = 1
			panic("oops")
		})
	})
	assert.Equal(t, 1, Get(&count, func(n *int) int { return *n }))
}

func TestAKeyHoldsUpOnlyItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var keys Keys
		got := make(chan string, 2)
		unlock := keys.Lock("a")
		for _, name := range []string{"a", "b"} {
			go func() {
				defer keys.Lock(name)()
				got <- name
			}()
		}
		synctest.Wait()
		assert.Equal(t, "b", <-got)
		assert.Empty(t, got)

		unlock()
		synctest.Wait()
		assert.Equal(t, "a", <-got)
		keys.held.With(func(held *map[string]chan struct{}) { assert.Empty(t, *held) })
	})
}
