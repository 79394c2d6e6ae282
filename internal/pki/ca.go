package pki

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"math/big"
	"time"
)

// CA signs certificates.
type CA struct{ Pair }

// NewCA makes a self-signed CA.
func NewCA(subject pkix.Name, algorithm Algorithm, now time.Time, validity time.Duration) (CA, error) {
	key, err := algorithm.newKey()
	if err != nil {
		return CA{}, err
	}
	return selfSign(&x509.Certificate{Subject: subject}, key, now, validity)
}

// Renewed returns the CA with new dates. Its key, subject and key identifier stay, so the old and the
// new certificate each verify what the other has signed.
func (ca CA) Renewed(now time.Time, validity time.Duration) (CA, error) {
	return selfSign(&x509.Certificate{RawSubject: ca.Cert.RawSubject, SubjectKeyId: ca.Cert.SubjectKeyId}, ca.Key, now, validity)
}

func selfSign(template *x509.Certificate, key crypto.Signer, now time.Time, validity time.Duration) (CA, error) {
	template.IsCA, template.BasicConstraintsValid = true, true
	template.KeyUsage = x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature
	cert, err := sign(template, key, Pair{Cert: template, Key: key}, now, validity)
	return CA{Pair{Cert: cert, Key: key}}, err
}

// ParseCA reads a CA from a Secret's data or a directory's files: ca.crt and ca.key, or tls.crt and tls.key.
func ParseCA(files map[string][]byte) (CA, error) {
	certFile, keyFile := CertFile, KeyFile
	if files[CAKeyFile] != nil {
		if files[KeyFile] != nil {
			return CA{}, fmt.Errorf("it has both %s and %s; keep one", CAKeyFile, KeyFile)
		}
		certFile, keyFile = CACertFile, CAKeyFile
	}
	pair, err := ParsePair(files[certFile], files[keyFile])
	if err != nil {
		return CA{}, fmt.Errorf("%s and %s: %w", certFile, keyFile, err)
	}
	if usage := pair.Cert.KeyUsage; !pair.Cert.IsCA || usage != 0 && usage&x509.KeyUsageCertSign == 0 {
		return CA{}, fmt.Errorf("%s is not a CA certificate", certFile)
	}
	return CA{pair}, nil
}

// Files is the inverse of ParseCA. The key is PKCS#1 or SEC 1, because ECK discards a CA with an ECDSA key in PKCS#8.
func (ca CA) Files() (map[string][]byte, error) {
	files := map[string][]byte{CertFile: ca.CertPEM()}
	switch key := ca.Key.(type) {
	case *rsa.PrivateKey:
		files[KeyFile] = encode("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(key))
	case *ecdsa.PrivateKey:
		der, err := x509.MarshalECPrivateKey(key)
		if err != nil {
			return nil, err
		}
		files[KeyFile] = encode("EC PRIVATE KEY", der)
	default:
		return nil, errors.New("the CA's key is neither RSA nor ECDSA")
	}
	return files, nil
}

// Algorithm is ECDSA for a CA that has such a key, and RSA for any other.
func (ca CA) Algorithm() Algorithm {
	if _, is := ca.Key.(*ecdsa.PrivateKey); is {
		return ECDSA
	}
	return RSA
}

// Signed reports whether the certificate chains to this CA.
func (ca CA) Signed(cert *x509.Certificate) bool {
	return bytes.Equal(cert.RawIssuer, ca.Cert.RawSubject) &&
		bytes.Equal(cert.AuthorityKeyId, ca.Cert.SubjectKeyId) &&
		cert.CheckSignatureFrom(ca.Cert) == nil
}

func (ca CA) isRoot() bool { return bytes.Equal(ca.Cert.RawIssuer, ca.Cert.RawSubject) }

func sign(template *x509.Certificate, key crypto.Signer, issuer Pair, now time.Time, validity time.Duration) (*x509.Certificate, error) {
	serial, err := rand.Int(rand.Reader, new(big.Int).Lsh(big.NewInt(1), 71))
	if err != nil {
		return nil, err
	}
	template.SerialNumber = serial.Add(serial, big.NewInt(1))
	template.NotBefore, template.NotAfter = now.Add(-clockSkew), now.Add(validity)
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.Cert, key.Public(), issuer.Key)
	if err != nil {
		return nil, err
	}
	return x509.ParseCertificate(der)
}
