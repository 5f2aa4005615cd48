package web

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"agentls/internal/base/problem"
	"agentls/internal/base/webport"
	"agentls/internal/base/wholefile"
)

const maxDevices = 100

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
}

func newDevice(userAgent, entrance string) (d device, credential string) {
	credential = "agentls_device_" + rand.Text()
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
	key, _ := hex.DecodeString(d.Hash) // list has checked it.
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(challenge))
	return hex.EncodeToString(mac.Sum(nil))
}

func (d device) damaged() bool {
	key, err := hex.DecodeString(d.Hash)
	return err != nil || len(key) != sha256.Size || d.ID == ""
}

// devices is their file in a data folder. It is read at each use, so one that is deleted lets nobody in.
type devices struct{ dataDir string }

func (f devices) path() string { return filepath.Join(f.dataDir, webport.Folder, "devices.json") }

// lock keeps the page to one process, since another could not cut off the browsers of this one.
func (f devices) lock() (unlock func(), err error) {
	folder := filepath.Dir(f.path())
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	// The other process may only be listing the devices.
	ctx, cancel := context.WithTimeout(context.Background(), 250*time.Millisecond)
	defer cancel()
	lock := flock.New(filepath.Join(folder, "lock"))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, problem.Busy.Errorf("the page is on in another server, the daemon or one that --standalone " +
			"has started; ask a client of that one, or end it")
	} else if err != nil {
		return nil, err
	}
	wholefile.Sweep(folder)
	return func() { _ = lock.Unlock() }, nil
}

func (f devices) list() (all []device, err error) {
	text, err := readText(f.path())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the list of devices: %w", err)
	}
	if json.Unmarshal(text, &all) != nil || slices.ContainsFunc(all, device.damaged) {
		return nil, fmt.Errorf("the list of devices in %s is damaged; "+
			"delete it, and give each device a new link", f.path())
	}
	return all, nil
}

func indexOf(all []device, id string) int {
	return slices.IndexFunc(all, func(d device) bool { return d.ID == id })
}

func (f devices) add(d device) error {
	all, err := f.list()
	if err != nil {
		return err
	}
	if len(all) >= maxDevices {
		return fmt.Errorf("there are %d devices already; revoke some of those that `agentls web devices` lists", len(all))
	}
	return f.save(append(all, d))
}

func (f devices) remove(ids []string) error {
	all, err := f.list()
	if err != nil {
		return err
	}
	for _, id := range ids {
		if indexOf(all, id) < 0 {
			return problem.InvalidParams.Errorf("there is no device %q; `agentls web devices` lists them", id)
		}
	}
	return f.save(slices.DeleteFunc(all, func(d device) bool { return slices.Contains(ids, d.ID) }))
}

// touch records that a device is seen now. A full disk must not keep it out, so a failure is passed over.
func (f devices) touch(id string) {
	all, _ := f.list()
	if i := indexOf(all, id); i >= 0 {
		all[i].SeenAt = time.Now().UnixMilli()
		_ = f.save(all)
	}
}

// save flushes the file and its folder, so that no power cut brings a revoked device back.
func (f devices) save(all []device) error {
	text, _ := json.MarshalIndent(append([]device{}, all...), "", "  ") // Numbers and strings always encode.
	_ = os.Chmod(f.path(), 0o600)                                       // A restored copy may have another mode.
	if err := wholefile.Write(f.path(), append(text, '\n'), 0o600); err != nil {
		return err
	}
	for _, path := range []string{f.path(), filepath.Dir(f.path())} {
		if opened, err := os.Open(path); err == nil {
			_ = opened.Sync() // Not every system can.
			_ = opened.Close()
		}
	}
	return nil
}
