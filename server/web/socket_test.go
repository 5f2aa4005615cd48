package web

import (
	"context"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/rpc"
	"agentls/server/daemon"
)

func TestNothingIsServedBeforeTheCredential(t *testing.T) {
	inBubble(t, func(r *rig) {
		p, other := r.pair(), r.pair()
		r.Serve = func(context.Context, io.ReadWriteCloser, daemon.Peer) error {
			r.Error("it was served")
			return nil
		}
		const request = `{"jsonrpc": "2.0", "id": 1, "method": "initialize"}`
		proven := func() *tab { return r.socket().challenge(p).checkProof(p) }
		assert.Equal(r, revoked, r.socket().say(request).closed())
		assert.Equal(r, malformed, r.socket().say("hello").closed())
		assert.Equal(r, revoked, proven().say(request).closed())
		assert.Equal(r, revoked, proven().say(`{"credential": %q}`, hashOf(p.Credential)).closed(), "the file's hash")
		assert.Equal(r, revoked,
			proven().say(`{"deviceId": %q, "credential": %q}`, other.DeviceID, other.Credential).closed())

		began := time.Now()
		assert.Equal(r, tooSlow, proven().closed())
		assert.Equal(r, handshakeTime, time.Since(began))

		midway := proven()
		require.NoError(r, r.Revoke([]string{p.DeviceID}))
		assert.Equal(r, revoked, midway.say(`{"credential": %q}`, p.Credential).closed())
	})
}

func TestFramesAreBounded(t *testing.T) {
	inBubble(t, func(r *rig) {
		p := r.pair()
		tooBig := farewell(websocket.StatusMessageTooBig)
		assert.Equal(r, tooBig, r.socket().say("%s", strings.Repeat(" ", maxOpening+2)).closed())

		open, photo := r.connect(p), strings.Repeat("a", 1<<20)
		assert.Equal(r, photo, open.say("%s", photo).hear())
		assert.Equal(r, "Content-Length: 1\r\n\r\n1", open.say("Content-Length: 1\r\n\r\n1").hear(), "a frame stays one")
		_ = open.Write(r.Context(), websocket.MessageText, make([]byte, rpc.MaxFrame+2))
		assert.Equal(r, tooBig, open.closed())

		open = r.connect(p)
		require.NoError(r, open.Write(r.Context(), websocket.MessageBinary, []byte("{}")))
		assert.Equal(r, malformed, open.closed())
	})
}

func TestSilentVisitorsAreBoundedAndTakeNoDevicesPlace(t *testing.T) {
	inBubble(t, func(r *rig) {
		p := r.pair()
		open := r.connect(p)
		var waiting atomic.Int32
		for range 2 * lobbyPlaces {
			conn, err := r.dial()
			require.NoError(r, err)
			waiting.Add(1)
			go func() {
				_, _ = io.Copy(io.Discard, conn)
				waiting.Add(-1)
			}()
		}
		synctest.Wait()
		assert.EqualValues(r, lobbyPlaces, waiting.Load())
		open.works()
		began := time.Now()
		r.connect(p)
		assert.LessOrEqual(r, time.Since(began), lobbyGrace)
		time.Sleep(handshakeTime + time.Second)
		assert.Zero(r, waiting.Load())
	})
}

func TestDeadConnectionsDoNotUseUpADevicesShare(t *testing.T) {
	inBubble(t, func(r *rig) {
		p := r.pair()
		another, oldest := r.connect(r.pair()), r.connect(p)
		var dead []*tab
		for range maxPerDevice - 1 {
			time.Sleep(time.Millisecond)
			dead = append(dead, r.connect(p))
		}
		time.Sleep(time.Millisecond)
		oldest.works()
		r.connect(p)
		assert.Equal(r, crowded, dead[0].closed())
		oldest.works()
		another.works()
		dead[1].works()
	})
}

func TestABrowserIsPingedOnlyAfterWorkAndDroppedIfItIsGone(t *testing.T) {
	inBubble(t, func(r *rig) {
		p := r.pair()
		var pings atomic.Int32
		var gone atomic.Bool
		open := r.open(websocket.DialOptions{OnPingReceived: func(context.Context, []byte) bool {
			pings.Add(1)
			return !gone.Load()
		}}).enter(p)
		time.Sleep(30 * 24 * time.Hour)
		assert.EqualValues(r, 1, pings.Load())

		open.works()
		gone.Store(true)
		began := time.Now()
		assert.Equal(r, tooSlow, open.closed())
		assert.Equal(r, quiet+patience, time.Since(began))
		synctest.Wait()
		assert.False(r, r.status().Devices[0].Connected)
	})
}

// deaf is a connection that takes nothing once it has been told so, as a sleeping phone's.
type deaf struct {
	net.Conn
	asleep *atomic.Bool
	woken  <-chan struct{}
}

func (d deaf) Read(p []byte) (int, error) {
	if d.asleep.Load() {
		<-d.woken
	}
	return d.Conn.Read(p)
}

func TestABrowserThatTakesNothingHoldsNothingUp(t *testing.T) {
	inBubble(t, func(r *rig) {
		p, dial := r.pair(), r.dial
		fallAsleep := func() {
			var asleep atomic.Bool
			r.dial = func() (net.Conn, error) {
				conn, err := dial()
				return deaf{conn, &asleep, r.Context().Done()}, err
			}
			open := r.connect(p)
			asleep.Store(true)
			open.say("%s", strings.Repeat("a", 1<<20))
			synctest.Wait()
		}
		fallAsleep()
		assert.True(r, r.status().Devices[0].Connected)
		time.Sleep(patience + time.Second)
		assert.False(r, r.status().Devices[0].Connected)

		fallAsleep()
		began := time.Now()
		require.NoError(r, r.Stop())
		assert.LessOrEqual(r, time.Since(began), time.Second)
	})
}

func TestWhatABrowserSentAsItLeftStillArrives(t *testing.T) {
	inBubble(t, func(r *rig) {
		p, heard := r.pair(), make(chan string)
		r.Serve = func(ctx context.Context, transport io.ReadWriteCloser, _ daemon.Peer) error {
			text, _ := io.ReadAll(transport)
			time.Sleep(time.Second)
			assert.NoError(r, ctx.Err())
			heard <- string(text)
			return transport.Close()
		}
		open := r.socket().show(p)
		open.hear()
		assert.Empty(r, open.say("").hear(), "an empty frame is answered, and is no message")
		require.NoError(r, open.say("draft").CloseNow())
		assert.Equal(r, "Content-Length: 5\r\n\r\ndraft", <-heard)
	})
}
