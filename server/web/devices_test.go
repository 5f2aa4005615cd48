package web

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/server/api"
)

func TestOnlyHashesAreStoredAndOnlyForTheirOwner(t *testing.T) {
	r := newRig(t)
	secret := r.link()
	p := r.pairBy(secret)
	r.connect(p)
	require.NoError(t, r.Stop())
	var stored string
	require.NoError(t, filepath.Walk(r.DataDir, func(path string, info fs.FileInfo, err error) error {
		require.NoError(t, err)
		assert.True(t, info.Mode().Perm()&0o077 == 0 || runtime.GOOS == "windows", path)
		content, _ := os.ReadFile(path)
		stored += string(content)
		return nil
	}))
	assert.Contains(t, stored, hashOf(p.Credential))
	assert.NotContains(t, stored, strings.TrimPrefix(p.Credential, "agentls_device_"))
	assert.NotContains(t, stored, strings.TrimPrefix(secret, "agentls_link_"))
}

func TestARevokedDeviceIsCutOffAtOnceAndAlone(t *testing.T) {
	inBubble(t, func(r *rig) {
		added := time.Now()
		lost := r.pair()
		kept := r.pairBy(r.link(), "User-Agent", "Mozilla/5.0 (Linux; Android 10; K) Chrome/140.0 Mobile Safari/537.36")
		time.Sleep(time.Hour)
		one, two, other := r.connect(lost), r.connect(lost), r.connect(kept)
		assert.ErrorContains(r, r.Revoke([]string{lost.DeviceID, "typo"}), `no device "typo"`)
		one.works()

		began := time.Now()
		require.NoError(r, r.Revoke([]string{lost.DeviceID}))
		assert.Equal(r, revoked, one.closed())
		assert.Equal(r, revoked, two.closed())
		assert.Zero(r, time.Since(began))
		assert.Equal(r, revoked, r.socket().show(lost).closed(), "after a proof, so that it may erase what it keeps")
		assert.ErrorContains(r, r.Revoke([]string{lost.DeviceID}), "no device")
		other.works()
		assert.Equal(r, []api.Device{{
			ID: kept.DeviceID, Name: "Chrome on Android", AddedAt: added.UnixMilli(), SeenAt: began.UnixMilli(),
			Connected: true,
		}}, r.status().Devices)
	})
}

func TestDevicesAreListedAndRevokedWhileThePageIsOff(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	lost, kept := r.pair(), r.pair()
	r.restart()
	assert.Len(t, r.status().Devices, 2)
	require.NoError(t, r.Revoke([]string{lost.DeviceID}))
	assert.Empty(t, r.status().URL)
	r.link()
	r.connect(kept)
	assert.Equal(t, revoked, r.socket().show(lost).closed())
}

func TestOneProcessHasThePage(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	p := r.pair()
	second := &rig{T: t, env: r.env, files: r.files}
	second.restart()
	_, err := second.tryLink()
	assert.ErrorContains(t, err, "on in another server")
	assert.ErrorContains(t, second.Revoke([]string{p.DeviceID}), "on in another server", "it could cut nobody off")
	require.NoError(t, r.Stop())
	second.link()
}

func TestADamagedListLetsNobodyInAndIsKept(t *testing.T) {
	r := newRig(t)
	p, secret, path := r.pair(), r.link(), r.devices().path()
	whole, err := os.ReadFile(path)
	require.NoError(t, err)
	for _, damaged := range []string{"", string(whole[:40]), `[{"id": "` + p.DeviceID + `", "hash": ""}]`} {
		r.write(path, damaged)
		_, linkErr := r.tryLink()
		_, statusErr := r.Status()
		for _, err := range []error{linkErr, statusErr, r.Revoke([]string{p.DeviceID})} {
			assert.ErrorContains(t, err, path+" is damaged; delete it")
		}
		assert.Equal(t, broken, r.socket().challenge(p).closed(), "the browser keeps its credential")
		assert.Equal(t, http.StatusConflict, r.tryPair(secret).status)
		now, _ := os.ReadFile(path)
		assert.Equal(t, damaged, string(now))
	}
	r.write(path, "\ufeff"+strings.ReplaceAll(string(whole), "\n", "\r\n"))
	r.connect(p)
	r.pairBy(secret)
}

func TestDevicesAreBounded(t *testing.T) {
	r := newRig(t)
	secret := r.link()
	all := make([]device, maxDevices)
	for i := range all {
		all[i], _ = newDevice("", r.origin)
	}
	require.NoError(t, r.devices().save(all))
	assert.Contains(t, r.tryPair(secret).body, "revoke some")
	require.NoError(t, r.Revoke([]string{all[0].ID}))
	r.pairBy(secret)

	var ids []string
	for _, d := range r.status().Devices {
		ids = append(ids, d.ID, d.ID)
	}
	require.NoError(t, r.Revoke(ids))
	remembered, err := r.devices().read()
	require.NoError(t, err)
	assert.Len(t, remembered, maxRevoked)
	assert.Empty(t, r.status().Devices)
}

func TestNames(t *testing.T) {
	for agent, name := range map[string]string{
		"Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) Version/18.0 Mobile/15E148 Safari/604.1": "Safari on iPhone",
		"Mozilla/5.0 (Windows NT 10.0; Win64; x64) Chrome/140.0.0.0 Safari/537.36 Edg/140.0.0.0":         "Edge on Windows",
		"Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0":                         "Firefox on Linux",
		"\x1b]0;title\a": "A browser",
	} {
		assert.Equal(t, name, nameOf(agent))
	}
}
