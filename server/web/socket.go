package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/coder/websocket"

	"agentls/internal/base/guarded"
)

// maxPerDevice bounds a device's connections. One more ends the one that has been silent longest, which is most
// likely dead.
const maxPerDevice = 8

// farewell is why the server ends a connection.
type farewell websocket.StatusCode

const (
	revoked   farewell = 4401
	tooSlow   farewell = 4408
	crowded   farewell = 4429
	turnedOff farewell = 4503
	malformed          = farewell(websocket.StatusPolicyViolation)
	// broken must not be told as revoked, or the page would forget a credential that is still good.
	broken = farewell(websocket.StatusInternalError)
)

func (f farewell) Error() string {
	return map[farewell]string{
		revoked:   "this device is unknown or revoked",
		tooSlow:   "no answer in time",
		crowded:   "this device has too many connections",
		turnedOff: "the page was turned off",
		malformed: "a frame is not what the handshake expects, or is not text",
		broken:    "the server cannot let devices in; `agentls web` tells why",
	}[f]
}

func (s *site) socket(w http.ResponseWriter, r *http.Request) {
	// The origin has been checked, and by stricter rules than the library's.
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return // It has answered.
	}
	ctx, end := context.WithCancelCause(s.ctx)
	b := &browser{socket: conn, visitor: visitorOf(r.Context()), end: end}
	closed := make(chan struct{})
	context.AfterFunc(ctx, func() {
		defer close(closed)
		b.sayFarewell(context.Cause(ctx))
	})
	defer end(nil)
	if err := s.greet(b); err != nil {
		end(err)
		return
	}
	defer s.running.Done()
	defer s.forget(b)
	b.serve(ctx, s)
	end(nil)
	<-closed
	b.reading.Wait()
}

// greet lets a browser in. The server proves itself first, since the browser may have reached another program.
func (s *site) greet(b *browser) error {
	defer time.AfterFunc(handshakeTime, func() { b.end(tooSlow) }).Stop()
	b.socket.SetReadLimit(maxOpening)
	var said struct {
		DeviceID   string `json:"deviceId"`
		Challenge  string `json:"challenge"`
		Credential string `json:"credential"`
	}
	if err := b.receive(&said); err != nil {
		return err
	}
	b.deviceID = said.DeviceID
	known, err := s.find(b.deviceID)
	if errors.Is(err, revoked) {
		s.slowGuess()
	}
	if err != nil {
		return err
	}
	if err := b.send("proof", known.proof(said.Challenge)); err != nil {
		return err
	}
	if err := b.receive(&said); err != nil {
		return err
	}
	if !matches(known.Hash, said.Credential) {
		s.slowGuess()
		return revoked
	}
	return s.admit(b)
}

// find returns a device, unless the page has left the address by which that came. Whatever has the address now
// could pass a browser's challenge on to us, and so get its credential.
func (s *site) find(id string) (device, error) {
	all, err := s.page.devices().read()
	if err != nil {
		return device{}, broken
	}
	if i := indexOf(all, id); i >= 0 && (all[i].Entrance == s.local || all[i].Entrance == s.origin) {
		return all[i], nil
	}
	return device{}, revoked
}

// admit looks at the devices again, under the lock that a revocation takes.
func (s *site) admit(b *browser) error {
	if checkPolicy(s.page.PolicyDir) != nil {
		return turnedOff
	}
	return s.state.Try(func(in *inside) error {
		switch known, err := s.find(b.deviceID); {
		case err != nil:
			return err
		case known.Revoked:
			return revoked
		case s.ctx.Err() != nil:
			return turnedOff
		}
		if own := in.browsersOf(b.deviceID); len(own) >= maxPerDevice {
			stalest := slices.MinFunc(own, func(a, b *browser) int {
				return a.visitor.lastHeard().Compare(b.visitor.lastHeard())
			})
			stalest.end(crowded)
			delete(in.browsers, stalest)
		}
		b.visitor.leaveLobby()
		in.browsers[b] = true
		s.running.Add(1)
		s.page.devices().touch(b.deviceID)
		slog.Debug("a browser connected", "device", b.deviceID)
		return nil
	})
}

func (s *site) forget(b *browser) {
	s.state.With(func(in *inside) {
		delete(in.browsers, b)
		s.page.devices().touch(b.deviceID)
	})
}

func (s *site) connected(deviceID string) bool {
	return guarded.Get(&s.state, func(in *inside) bool { return len(in.browsersOf(deviceID)) > 0 })
}

func (in *inside) browsersOf(deviceID string) (own []*browser) {
	for b := range in.browsers {
		if b.deviceID == deviceID {
			own = append(own, b)
		}
	}
	return own
}

func (b *browser) receive(message any) error {
	frame, err := b.read()
	if err == nil && json.Unmarshal(frame, message) != nil {
		return malformed
	}
	return err
}

func (b *browser) send(name, value string) error {
	frame, _ := json.Marshal(map[string]string{name: value}) // Strings always encode.
	return b.write(frame)
}

// sayFarewell closes the socket with a code that tells why. It waits only a moment for the browser to agree.
func (b *browser) sayFarewell(cause error) {
	defer time.AfterFunc(time.Second, func() { _ = b.visitor.Close() }).Stop()
	why, _ := errors.AsType[farewell](cause)
	_ = b.socket.Close(cmp.Or(websocket.StatusCode(why), websocket.StatusNormalClosure), why.Error())
}
