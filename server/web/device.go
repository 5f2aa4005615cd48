package web

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"agentls/internal/base/redact"
)

// device is a browser that has used a link.
type device struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Entrance is the address of the page by which it came.
	Entrance string `json:"entrance"`
	// Hash is that of its credential.
	Hash    string `json:"hash"`
	AddedAt int64  `json:"addedAt"`
	SeenAt  int64  `json:"seenAt"`
	// Revoked ones are remembered so that the server can prove itself to them. Only then do they erase what they keep.
	Revoked bool `json:"revoked,omitzero"`
}

func newDevice(userAgent, entrance string) (d device, credential string) {
	credential = redact.NewCredential()
	now := time.Now().UnixMilli()
	return device{
		ID: strings.ToLower(rand.Text()[:8]), Name: nameOf(userAgent), Entrance: entrance, Hash: hashOf(credential),
		AddedAt: now, SeenAt: now,
	}, credential
}

// hashOf needs no salt and no slowness, since every secret here has 128 random bits.
func hashOf(secret string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(secret))) }

func matches(hash, secret string) bool { return hmac.Equal([]byte(hash), []byte(hashOf(secret))) }

// proof shows a browser that this server has given it its credential.
func (d device) proof(challenge string) string {
	key, _ := hex.DecodeString(d.Hash) // read has checked it.
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(challenge))
	return hex.EncodeToString(mac.Sum(nil))
}

func (d device) damaged() bool {
	key, err := hex.DecodeString(d.Hash)
	return err != nil || len(key) != sha256.Size || d.ID == ""
}
