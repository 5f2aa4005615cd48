package web

import (
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"agentls/internal/base/qr"
	"agentls/internal/base/redact"
	"agentls/server/api"
)

const (
	linkLife = 5 * time.Minute
	// maxLinks bounds the open links. One more voids the oldest.
	maxLinks = 16
	// maxOpening bounds each body and frame from a browser that has shown no credential yet.
	maxOpening = 1 << 10
)

var errNoSuchLink = errors.New("no such link")

// link is an open link. Its secret is not kept.
type link struct {
	hash string
	made time.Time
	// expiresAt is by the wall clock, in milliseconds since 1970.
	expiresAt int64
}

// expired asks both clocks: the monotonic one stands still while the machine sleeps, and the other can be set back.
func (l link) expired() bool {
	return time.Since(l.made) >= linkLife || time.Now().UnixMilli() >= l.expiresAt
}

func (s *site) newLink() api.Link {
	secret := redact.NewLinkSecret()
	made := link{hashOf(secret), time.Now(), time.Now().Add(linkLife).UnixMilli()}
	s.state.With(func(in *inside) { in.links = append(in.links[max(0, len(in.links)-maxLinks+1):], made) })
	address := s.origin + "/#link=" + secret
	return api.Link{URL: address, QR: qr.Lines(address), ExpiresAt: made.expiresAt}
}

// pair trades a link for a credential.
func (s *site) pair(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Link string `json:"link"`
		// Void uses the link up for nothing, for a browser that has a credential already.
		Void bool `json:"void"`
	}
	if json.NewDecoder(http.MaxBytesReader(w, r.Body, maxOpening)).Decode(&body) != nil {
		refuse(w, http.StatusBadRequest, `Send {"link": "…"}, in at most 1 KiB.`)
		return
	}
	added, credential := newDevice(r.UserAgent(), s.entranceOf(r))
	err := s.redeem(body.Link, func() error {
		if body.Void {
			return nil
		}
		return s.page.devices().add(added)
	})
	switch {
	case errors.Is(err, errNoSuchLink):
		s.slowGuess()
		refuse(w, http.StatusUnauthorized,
			"This link has been used or has expired, or the page was turned off since. Make a new one.")
	case err != nil:
		refuse(w, http.StatusConflict, "Cannot add this device: "+err.Error()+".")
	case body.Void:
		answer(w, http.StatusOK, map[string]string{})
	default:
		slog.Info("a device has used a link", "device", added.ID, "name", added.Name)
		answer(w, http.StatusOK, map[string]string{"deviceId": added.ID, "credential": credential})
	}
}

// entranceOf returns the address by which a request came: the public one, or else the one that we listen on.
func (s *site) entranceOf(r *http.Request) string {
	if r.Header.Get("Origin") == s.plan.public {
		return s.plan.public
	}
	return s.local
}

// redeem calls use if the link is open. The link stays open if that fails.
func (s *site) redeem(secret string, use func() error) error {
	return s.state.Try(func(in *inside) error {
		in.links = slices.DeleteFunc(in.links, link.expired)
		i := slices.IndexFunc(in.links, func(l link) bool { return matches(l.hash, secret) })
		if i < 0 || s.ctx.Err() != nil {
			return errNoSuchLink
		}
		if err := use(); err != nil {
			return err
		}
		in.links = slices.Delete(in.links, i, i+1)
		return nil
	})
}
