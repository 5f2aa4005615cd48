package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"agentls/internal/base/problem"
	"agentls/internal/base/webport"
	"agentls/internal/base/wholefile"
)

const (
	maxDevices = 100
	// maxRevoked bounds the revoked devices that are remembered.
	maxRevoked = 64
)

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

// list returns those that count.
func (f devices) list() ([]device, error) {
	all, err := f.read()
	return valid(all), err
}

func valid(all []device) []device {
	return slices.DeleteFunc(slices.Clone(all), func(d device) bool { return d.Revoked })
}

func (f devices) read() (all []device, err error) {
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
	all, err := f.read()
	if err != nil {
		return err
	}
	if len(valid(all)) >= maxDevices {
		return fmt.Errorf("there are %d devices already; revoke some that `agentls web devices` lists", maxDevices)
	}
	return f.save(append(all, d))
}

// revoke keeps the revoked devices at the start of the file, the latest last.
func (f devices) revoke(ids []string) error {
	all, err := f.read()
	if err != nil {
		return err
	}
	kept := valid(all)
	gone := slices.DeleteFunc(all, func(d device) bool { return !d.Revoked })
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		i := indexOf(kept, id)
		if i < 0 {
			return problem.InvalidParams.Errorf("there is no device %q; `agentls web devices` lists them", id)
		}
		kept[i].Revoked = true
		gone = append(gone, kept[i])
	}
	return f.save(append(gone[max(0, len(gone)-maxRevoked):], valid(kept)...))
}

// touch records that a device is seen now. A full disk must not keep it out, so a failure is passed over.
func (f devices) touch(id string) {
	all, _ := f.read()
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
