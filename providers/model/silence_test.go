package model

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSilenceIsTimedFromTheLastEvent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		target := Target{Endpoint: Endpoint{Provider: "acme"}, ID: "m"}
		server := replyFunc(func(ctx context.Context, _ Request, _ func(Delta)) (Reply, error) {
			for _, pause := range []int{21500, 19000, 19000, 19000} {
				time.Sleep(time.Duration(pause) * time.Millisecond)
				heard(ctx)
			}
			time.Sleep(20100 * time.Millisecond)
			return Reply{}, target.Broken(errSilent)
		})
		var shown []string
		_, err := target.watch(t.Context(), server, Request{}, func(delta Delta) { shown = append(shown, delta.Silence) })
		require.ErrorContains(t, err, "acme/m has sent nothing for 20s. Try again")

		time.Sleep(time.Hour)
		const silent = "acme/m has sent nothing for "
		assert.Equal(t, []string{silent + "20s", silent + "21s", "", silent + "20s", ""}, shown)
	})
}

func TestTheWaitForASilentServerEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck := replyFunc(func(ctx context.Context, _ Request, _ func(Delta)) (Reply, error) {
			<-ctx.Done()
			return Reply{}, ctx.Err()
		})
		m := Adapt(Target{Endpoint: Endpoint{Provider: "acme"}, ID: "m"}, func(Target) Model { return stuck })
		var notices []string
		_, err := Retry(t.Context(), m, Request{}, func(Delta) {}, func(notice string) { notices = append(notices, notice) })
		require.ErrorContains(t, err, "acme/m has sent nothing for 30m0s")
		assert.Equal(t, []string{"acme/m has sent nothing for 30m0s. It is asked once more."}, notices)
	})
}
