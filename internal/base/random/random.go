// Package random makes the ids of sessions, turns, items and approvals.
package random

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"strings"
)

const idLength = 12

// ID returns a new id.
func ID() string { return strings.ToLower(rand.Text()[:idLength]) }

// IDFrom returns an id that is the same for the same seed.
func IDFrom(seed string) string {
	sum := sha256.Sum256([]byte(seed))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:idLength])
}
