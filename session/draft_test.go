package session_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestNoDraftWaits500msForTheDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const pace, keysInTime = 50 * time.Millisecond, 10
		w := newWorld(t, echo)
		v := w.create()
		typeSteadily := func(from, to int) (stored string) {
			for key := from; key < to; key++ {
				v.write(fmt.Sprintf("%03d", key))
				time.Sleep(pace)
				synctest.Wait()
			}
			record, err := w.store.Load(v.ID())
			require.NoError(t, err)
			return record.Draft.Text
		}
		for key := range 30 {
			if stored := typeSteadily(key, key+1); key >= keysInTime {
				require.Greater(t, stored, fmt.Sprintf("%03d", key-keysInTime))
			}
		}
		w.store.full.Store(true)
		typeSteadily(30, 50)
		w.store.full.Store(false)
		require.GreaterOrEqual(t, typeSteadily(50, 50+keysInTime), "050", "saving starts again without a pause in the typing")
	})
}
