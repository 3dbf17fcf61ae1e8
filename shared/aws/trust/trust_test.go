package trust

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

type identity struct {
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

// issue makes an authority, or whatever the changes turn that into. With no
// issuer it is a root.
func issue(tb testing.TB, name string, issuer *identity, changes ...func(*x509.Certificate)) *identity {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		tb.Fatal(err)
	}
	made := &identity{&x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-2 * time.Hour), NotAfter: time.Now().Add(time.Hour),
		IsCA: true, BasicConstraintsValid: true,
	}, key}
	for _, change := range changes {
		change(made.certificate)
	}
	if issuer == nil {
		issuer = made
	}
	der, err := x509.CreateCertificate(rand.Reader, made.certificate, issuer.certificate, key.Public(), issuer.key)
	if err == nil {
		made.certificate, err = x509.ParseCertificate(der)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return made
}

func server(c *x509.Certificate) {
	c.IsCA, c.DNSNames, c.IPAddresses = false, []string{"app.test"}, []net.IP{net.IPv4(127, 0, 0, 1)}
}

func trusting(authorities ...*identity) *roots {
	var bundle []byte
	for _, authority := range authorities {
		bundle = append(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: authority.certificate.Raw})...)
	}
	return &roots{read: func() []byte { return bundle }}
}

// get asks for the host, but always connects to a server on loopback that
// presents the chain.
func get(t *testing.T, trusted *roots, host string, chain ...*identity) error {
	presented := tls.Certificate{PrivateKey: chain[0].key}
	for _, link := range chain {
		presented.Certificate = append(presented.Certificate, link.certificate.Raw)
	}
	s := httptest.NewUnstartedServer(http.NotFoundHandler())
	s.TLS, s.Config.ErrorLog = &tls.Config{Certificates: []tls.Certificate{presented}}, log.New(io.Discard, "", 0)
	s.StartTLS()
	defer s.Close()
	client := http.Client{Transport: &http.Transport{DialTLSContext: trusted.dialTLS(func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, s.Listener.Addr().String())
	})}}
	reply, err := client.Get("https://" + host)
	if err != nil {
		return err
	}
	return reply.Body.Close()
}

func TestOnlyAValidChainForTheHostIsAccepted(t *testing.T) {
	root, other, stranger := issue(t, "root", nil), issue(t, "other", nil), issue(t, "stranger", nil)
	middle, namesake := issue(t, "middle", root), issue(t, "root", nil)
	leaf := issue(t, "leaf", middle, server)
	expired := issue(t, "leaf", root, server, func(c *x509.Certificate) { c.NotAfter = time.Now().Add(-time.Hour) })
	client := issue(t, "leaf", root, server, func(c *x509.Certificate) { c.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth} })
	for _, c := range []struct {
		name, host string
		chain      []*identity
		accepted   bool
	}{
		{"by name", "app.test", []*identity{leaf, middle}, true},
		{"by address", "127.0.0.1", []*identity{leaf, middle}, true},
		{"with the root cross-signed", "app.test", []*identity{leaf, middle, issue(t, "root", stranger)}, true},
		{"another name", "other.test", []*identity{leaf, middle}, false},
		{"another address", "127.0.0.2", []*identity{leaf, middle}, false},
		{"a missing link", "app.test", []*identity{leaf}, false},
		{"expired", "app.test", []*identity{expired}, false},
		{"meant for a client", "app.test", []*identity{client}, false},
		{"self-signed", "app.test", []*identity{issue(t, "leaf", nil, server)}, false},
		{"an unknown root", "app.test", []*identity{issue(t, "leaf", stranger, server), stranger}, false},
		{"an unknown root with a known name", "app.test", []*identity{issue(t, "leaf", namesake, server), namesake}, false},
	} {
		err := get(t, trusting(other, root), c.host, c.chain...)
		if _, refused := errors.AsType[*tls.CertificateVerificationError](err); c.accepted && err != nil || !c.accepted && !refused {
			t.Errorf("%s: got %v", c.name, err)
		}
	}
}

// BenchmarkFirstUse compares finding one root in the system's bundle with
// parsing them all. crypto/x509 goes on to parse the certificate folders too.
func BenchmarkFirstUse(b *testing.B) {
	chain := []*x509.Certificate{issue(b, "leaf", nil).certificate}
	b.Run("named", func(b *testing.B) {
		for b.Loop() {
			(&roots{read: readBundle}).named(chain)
		}
	})
	b.Run("all", func(b *testing.B) {
		for b.Loop() {
			x509.NewCertPool().AppendCertsFromPEM(readBundle())
		}
	})
}
