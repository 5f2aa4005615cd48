package model

import (
	"crypto/x509"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"agentls/internal/base/environ"
)

// authorities names the certificate authorities that a client has added. Go itself reads
// SSL_CERT_FILE and SSL_CERT_DIR once, from the environment of the process, and not on every system.
type authorities struct {
	file string
	dirs []string
}

func authoritiesOf(env environ.Env) (a authorities) {
	whole := func(path string) string {
		if path = env.ExpandHome(strings.TrimSpace(path)); path == "" || filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(env.Get("PWD"), path)
	}
	a.file = whole(env.Get("SSL_CERT_FILE"))
	for _, dir := range filepath.SplitList(env.Get("SSL_CERT_DIR")) {
		a.dirs = append(a.dirs, whole(dir))
	}
	return a
}

// version changes with the files, so that a certificate which is put in place later counts.
func (a authorities) version() (version string) {
	for _, path := range append([]string{a.file}, a.dirs...) {
		version += path + "\x00"
		if info, err := os.Stat(path); err == nil {
			version += fmt.Sprint(info.Size(), info.ModTime().UnixNano())
		}
	}
	return version
}

// pool returns the certificates to trust, or nil for the system's. As in OpenSSL, the two variables
// together replace the system's. What cannot be read is told of once a server is refused.
func (a authorities) pool() *x509.CertPool {
	if a.file == "" && a.dirs == nil {
		return nil
	}
	pool, err := x509.SystemCertPool()
	if err != nil || a.file != "" && a.dirs != nil {
		pool = x509.NewCertPool()
	}
	_ = addFile(pool, a.file)
	for _, dir := range a.dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			_ = addFile(pool, filepath.Join(dir, entry.Name()))
		}
	}
	return pool
}

func addFile(pool *x509.CertPool, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a file", path)
	}
	text, err := os.ReadFile(path)
	if err == nil && !pool.AppendCertsFromPEM([]byte(strings.TrimPrefix(string(text), "\uFEFF"))) {
		return fmt.Errorf("%s has no certificate in PEM format", path)
	}
	return err
}

// advice tells what to do about a server whose certificate is not trusted.
func (a authorities) advice() string {
	if err := addFile(x509.NewCertPool(), a.file); err != nil && a.file != "" {
		return fmt.Sprintf("SSL_CERT_FILE cannot be used (%v); correct it", err)
	}
	for _, dir := range a.dirs {
		if _, err := os.ReadDir(dir); err != nil {
			return fmt.Sprintf("SSL_CERT_DIR cannot be used (%v); correct it", err)
		}
	}
	return "If a company's own authority signed it, name that one's certificate in SSL_CERT_FILE or SSL_CERT_DIR " +
		"and start agentls again"
}

// untrustedError is a server's certificate that could not be verified.
type untrustedError struct {
	cause  error
	advice string
}

func (e *untrustedError) Error() string { return e.cause.Error() + ". " + e.advice }
