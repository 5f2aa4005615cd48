// Package keyfile keeps API keys in private files, one for each account, where there is no keyring.
package keyfile

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"agentls/internal/base/environ"
	"agentls/internal/base/wholefile"
)

// Folder is where the files lie within the data folder. That is hidden from the sandbox and, unlike the
// folder of settings, is not one that people keep in a repository.
const Folder = "keys"

// File is the path of one account's key. It need not exist.
type File string

// Of returns an account's file.
func Of(env environ.Env, account string) File {
	words := strings.NewReplacer("://", " ", ":", " ").Replace(account) // People read the name, so few escapes.
	return File(filepath.Join(env.DataDir(), Folder, url.QueryEscape(words)))
}

// All returns the files that exist.
func All(env environ.Env) (files []File) {
	dir := filepath.Join(env.DataDir(), Folder)
	entries, _ := os.ReadDir(dir) // Most people have no such folder.
	for _, entry := range entries {
		files = append(files, File(filepath.Join(dir, entry.Name())))
	}
	return files
}

// Exists reports whether the account has a key here.
func (f File) Exists() bool {
	_, err := os.Stat(string(f))
	return err == nil
}

// Exposed reports whether the file's mode lets other users in. Windows has no such modes.
func (f File) Exposed() bool {
	info, err := os.Stat(string(f))
	return err == nil && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows"
}

// Read returns the key, without what an editor may have put around it.
func (f File) Read() (string, error) {
	data, err := os.ReadFile(string(f))
	return strings.TrimSpace(strings.TrimPrefix(string(data), "\ufeff")), err
}

// Write puts a key in place of the present one, for its owner alone to read.
func (f File) Write(key string) error {
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return err
	}
	if err := os.Chmod(string(f), 0o600); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return wholefile.Write(string(f), []byte(key+"\n"), 0o600)
}

// Remove deletes the file, if there is one.
func (f File) Remove() error {
	if err := os.Remove(string(f)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
