package web

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALinkWorksOnceForFiveMinutes(t *testing.T) {
	inBubble(t, func(r *rig) {
		link, err := r.tryLink()
		require.NoError(r, err)
		assert.Regexp(r, `^http://127\.0\.0\.1:1/#link=agentls_link_[A-Z2-7]{26}$`, link.URL)
		assert.Equal(r, time.Now().Add(5*time.Minute).UnixMilli(), link.ExpiresAt)
		assert.NotEmpty(r, link.QR)

		raced, late := r.link(), r.link()
		time.Sleep(5*time.Minute - time.Millisecond)
		var winners atomic.Int32
		var all sync.WaitGroup
		for range 10 {
			all.Go(func() {
				if r.tryPair(raced).status == http.StatusOK {
					winners.Add(1)
				}
			})
		}
		all.Wait()
		assert.EqualValues(r, 1, winners.Load())
		refused := r.tryPair(late)
		assert.Equal(r, http.StatusUnauthorized, refused.status)
		assert.Contains(r, refused.body, "Make a new one")

		unneeded := r.link()
		assert.JSONEq(r, "{}", r.request("POST", "/pair", `{"void": true, "link": "`+unneeded+`"}`).body)
		assert.Equal(r, http.StatusUnauthorized, r.tryPair(unneeded).status)
		assert.Len(r, r.status().Devices, 1)
	})
}

func TestALinkExpiresByEitherClock(t *testing.T) {
	now := time.Now()
	assert.False(t, link{made: now, expiresAt: now.Add(time.Hour).UnixMilli()}.expired())
	assert.True(t, link{made: now, expiresAt: now.UnixMilli()}.expired(), "the machine has slept")
	assert.True(t, link{made: now.Add(-linkLife), expiresAt: now.Add(time.Hour).UnixMilli()}.expired(), "set back")
}

func TestOnlyTheNewestLinksAreOpen(t *testing.T) {
	inBubble(t, func(r *rig) {
		first, second := r.link(), r.link()
		for range maxLinks - 1 {
			r.link()
		}
		assert.Equal(r, http.StatusUnauthorized, r.tryPair(first).status)
		r.pairBy(second)
	})
}

func TestStopCutsBrowsersOffAndVoidsLinksButKeepsDevicesAndThePort(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	assert.Empty(t, r.status().URL, "it is off until it is asked for")
	p, unused, origin := r.pair(), r.link(), r.origin
	open := r.connect(p)
	assert.Equal(t, origin+"/", r.status().URL)

	require.NoError(t, r.Stop())
	assert.Equal(t, turnedOff, open.closed())
	assert.Empty(t, r.status().URL)
	require.NoError(t, r.Stop())
	r.link()
	assert.Equal(t, http.StatusUnauthorized, r.tryPair(unused).status)

	r.restart()
	assert.Empty(t, r.status().URL)
	r.link()
	assert.Equal(t, origin, r.origin)
	r.connect(p)

	r.Close()
	_, err := r.tryLink()
	assert.ErrorContains(t, err, "the server is stopping")
}

func TestGuessesAreSlowedAndLockNobodyOut(t *testing.T) {
	inBubble(t, func(r *rig) {
		p, secret := r.pair(), r.link()
		open := r.connect(p)
		began := time.Now()
		assert.Equal(r, http.StatusUnauthorized, r.tryPair("agentls_link_GUESS").status)
		assert.Equal(r, revoked, r.socket().challenge(phone{DeviceID: "guess"}).closed())
		assert.Equal(r, revoked, r.socket().challenge(p).checkProof(p).say(`{"credential": "guess"}`).closed())
		assert.Equal(r, 3*guessDelay, time.Since(began))

		// These do not wait for their answers, as silence would tell them enough.
		const guess = "POST /pair HTTP/1.1\r\nHost: HOST\r\nOrigin: http://HOST\r\nContent-Length: 2\r\n\r\n{}"
		var guesses atomic.Int32
		var guessers sync.WaitGroup
		began = time.Now()
		for range 2 * lobbyPlaces {
			guessers.Go(func() {
				for time.Since(began) < 10*time.Second {
					conn, _ := r.dial()
					_, _ = conn.Write([]byte(strings.ReplaceAll(guess, "HOST", r.host)))
					_ = conn.Close()
					guesses.Add(1)
				}
			})
		}
		time.Sleep(3 * time.Second)
		open.works()
		r.connect(p)
		r.connect(r.pairBy(secret))
		guessers.Wait()
		assert.InDelta(r, lobbyPlaces, float64(guesses.Load())/time.Since(began).Seconds(), 20, "guesses a second")
	})
}
