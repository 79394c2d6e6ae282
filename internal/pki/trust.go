package pki

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
)

// Fingerprint is the SHA-256 of a certificate, in hexadecimal.
func Fingerprint(cert *x509.Certificate) string {
	sum := sha256.Sum256(cert.Raw)
	return hex.EncodeToString(sum[:])
}

// Trust says which servers a client accepts when it dials an address that no certificate names.
type Trust struct {
	// Pins are the fingerprints of certificates that are accepted as they are. That holds after they
	// expire too, or a cluster with an expired certificate could not be repaired.
	Pins []string
	// Any other certificate must chain to one of Roots and be valid for one of Names.
	Roots []*x509.Certificate
	Names []string
	// AnyName drops the need for a name.
	AnyName bool
}

// ID changes whenever the trust does.
func (t Trust) ID() string {
	sum := sha256.Sum256(fmt.Appendf(EncodeCerts(t.Roots...), "%q%q", t.Pins, t.Names))
	return hex.EncodeToString(sum[:8])
}

// Config returns a client configuration that enforces the trust.
func (t Trust) Config() *tls.Config {
	// Parsed roots are several times as large, and a pin mostly makes them needless.
	rootsPEM := EncodeCerts(t.Roots...)
	t.Roots = nil
	return &tls.Config{
		MinVersion: tls.VersionTLS12,
		// VerifyConnection replaces the built-in check, which would look for the dialled address.
		InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			if len(state.PeerCertificates) == 0 {
				return errors.New("the server sent no certificate")
			}
			leaf := state.PeerCertificates[0]
			if slices.Contains(t.Pins, Fingerprint(leaf)) {
				return nil
			}
			roots := x509.NewCertPool()
			roots.AppendCertsFromPEM(rootsPEM)
			if _, err := leaf.Verify(x509.VerifyOptions{Roots: roots, Intermediates: pool(state.PeerCertificates[1:])}); err != nil {
				return fmt.Errorf("certificate %q is not this cluster's: %w", leaf.Subject, err)
			}
			if !t.AnyName && !slices.ContainsFunc(t.Names, func(name string) bool { return leaf.VerifyHostname(name) == nil }) {
				return fmt.Errorf("certificate %q is not this cluster's: it names none of %q", leaf.Subject, t.Names)
			}
			return nil
		},
	}
}

// Published trusts the certificate in a Secret for clients, and any that its CA has issued for the name.
func Published(files map[string][]byte, name string) (*tls.Config, error) {
	chain, err := ParseCerts(files[CertFile])
	if err != nil {
		return nil, err
	}
	trust := Trust{Pins: []string{Fingerprint(chain[0])}, Names: []string{name}}
	trust.Roots, _ = ParseCerts(files[CACertFile]) // With no roots, only the pin counts.
	return trust.Config(), nil
}

func pool(certs []*x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	for _, cert := range certs {
		pool.AddCert(cert)
	}
	return pool
}
