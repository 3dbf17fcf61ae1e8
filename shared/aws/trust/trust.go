// Package trust checks servers' certificates against the system's roots
// without parsing all of those, which takes about as long as the rest of a
// cold start.
package trust

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"
)

const handshakeTimeout = 5 * time.Second

// Dial opens a connection, as net.Dialer's DialContext does.
type Dial = func(ctx context.Context, network, address string) (net.Conn, error)

// DialTLS returns a DialTLSContext for an http.Transport. It speaks HTTP/1.1,
// and accepts no server that the default would refuse.
func DialTLS(dial Dial) Dial { return system.dialTLS(dial) }

var system = roots{read: readBundle}

type roots struct {
	read   func() []byte
	once   sync.Once
	bundle [][]byte // certificates, not parsed
}

func (r *roots) dialTLS(dial Dial) Dial {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		host, _, err := net.SplitHostPort(address)
		if err != nil || host == "" {
			return nil, &net.AddrError{Err: "want a host and a port", Addr: address}
		}
		plain, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		conn := tls.Client(plain, &tls.Config{
			ServerName: host,
			MinVersion: tls.VersionTLS12,
			// This only swaps the built-in check for the one below.
			InsecureSkipVerify: true,
			VerifyConnection:   func(state tls.ConnectionState) error { return r.verify(host, state.PeerCertificates) },
		})
		ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
		defer cancel()
		if err := conn.HandshakeContext(ctx); err != nil {
			_ = plain.Close()
			return nil, err
		}
		return conn, nil
	}
}

// verify first tries the few roots that the chain names. The system may trust
// more than its bundle holds, so a refusal is left to the whole set.
func (r *roots) verify(host string, chain []*x509.Certificate) error {
	if len(chain) == 0 {
		return errors.New("tls: the server sent no certificate")
	}
	options := x509.VerifyOptions{DNSName: host, Roots: r.named(chain), Intermediates: x509.NewCertPool()}
	for _, certificate := range chain[1:] {
		options.Intermediates.AddCert(certificate)
	}
	if _, err := chain[0].Verify(options); err == nil {
		return nil
	}
	options.Roots = nil
	if _, err := chain[0].Verify(options); err != nil {
		return &tls.CertificateVerificationError{UnverifiedCertificates: chain, Err: err}
	}
	return nil
}

// named returns the roots in the bundle that hold the name of an issuer in the
// chain.
func (r *roots) named(chain []*x509.Certificate) *x509.CertPool {
	r.once.Do(func() {
		for block, rest := pem.Decode(r.read()); block != nil; block, rest = pem.Decode(rest) {
			if block.Type == "CERTIFICATE" && len(block.Headers) == 0 {
				r.bundle = append(r.bundle, block.Bytes)
			}
		}
	})
	pool := x509.NewCertPool()
	for _, der := range r.bundle {
		if slices.ContainsFunc(chain, func(c *x509.Certificate) bool { return bytes.Contains(der, c.RawIssuer) }) {
			if root, err := x509.ParseCertificate(der); err == nil {
				pool.AddCert(root)
			}
		}
	}
	return pool
}

// readBundle reads the file that crypto/x509 would on Debian or Amazon Linux.
func readBundle() []byte {
	if runtime.GOOS != "linux" {
		return nil
	}
	paths := []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"}
	if path := os.Getenv("SSL_CERT_FILE"); path != "" {
		paths = []string{path}
	}
	for _, path := range paths {
		if data, err := os.ReadFile(path); err == nil {
			return data
		}
	}
	return nil
}
