package secrets

import (
	"context"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	commonv1 "github.com/windlass-operator/windlass/api/common/v1"
	"github.com/windlass-operator/windlass/internal/engine/dialect"
	"github.com/windlass-operator/windlass/internal/pki"
)

const (
	// replacedAnnotation lists earlier certificates, which Pods may still serve.
	replacedAnnotation = "windlass.dev/replaced-certificates"
	maxReplaced        = 16
	// replacedGrace is the least time for which a replaced certificate stays trusted, if it has expired.
	replacedGrace = 24 * time.Hour
)

type replaced struct {
	Fingerprint string    `json:"sha256"`
	At          time.Time `json:"at"`
	Until       time.Time `json:"until"`
}

// served is what the Pods mount, and whether its ca.crt is of any use to a client.
type served struct {
	files    map[string][]byte
	publicCA bool
	// minor means that it differs from the stored certificate at most by naming a new nodeSet, which running nodes do not need.
	minor bool
}

func (p *pass) httpCerts(ctx context.Context) error {
	names, err := p.httpNames(ctx)
	if err != nil {
		return err
	}
	shared, err := p.sharedCA()
	if err != nil {
		return err
	}
	return p.run(ctx, httpSubject, []any{names, shared, p.endpoint.TLS, len(p.live) > 0}, func(s *step) error {
		seen, err := s.ownChild(ctx, s.stem.HTTPCerts())
		if err != nil {
			return err
		}
		next, err := s.nextHTTPCert(ctx, seen, names, shared)
		if err != nil {
			s.trust(seen.Data, s.replacedBy(seen, seen.Data))
			return err
		}
		published, err := s.child(ctx, s.stem.PublicHTTPCerts())
		if err != nil {
			return err
		}
		next, note := s.stageHTTP(seen, published, next)
		s.access.HTTPStamp = note.Stamp
		meta, earlier := noting(certificatesAnnotation, note), s.replacedBy(seen, next.files)
		if len(earlier) > 0 {
			maps.Copy(meta.Annotations, noting(replacedAnnotation, earlier).Annotations)
		}
		if _, err := s.write(ctx, s.w, seen, meta, next.files); err != nil {
			return err
		}
		s.trust(next.files, earlier)
		public := map[string][]byte{pki.CertFile: next.files[pki.CertFile]}
		if s.access.PublicCA = next.publicCA; next.publicCA {
			public[pki.CACertFile] = next.files[pki.CACertFile]
		}
		return s.publish(ctx, s.stem.PublicHTTPCerts(), public)
	})
}

func (s *step) nextHTTPCert(ctx context.Context, seen *corev1.Secret, names []string, shared map[string][]byte) (served, error) {
	origin := InputError{Field: s.endpoint.Field + ".tls.certificate.secretName", Kind: secretKind, Name: s.endpoint.TLS.Certificate.SecretName}
	supplied := &corev1.Secret{}
	var ca pki.CA
	var err error
	if origin.Name != "" {
		if supplied, err = s.userSecret(ctx, origin.Field, origin.Name); err != nil {
			return served{}, err
		}
	}
	if supplied.Data[pki.CAKeyFile] != nil {
		ca, err = s.suppliedCA(origin, supplied.Data)
	} else {
		ca, err = s.defaultCA(ctx, shared, s.stem.HTTPCA(), "http", pki.RSA)
	}
	if err != nil {
		return served{}, err
	}
	if origin.Name != "" && supplied.Data[pki.CAKeyFile] == nil {
		return s.suppliedHTTPCert(origin, supplied.Data, ca)
	}
	request := pki.Request{
		Subject:   pkix.Name{CommonName: names[0], OrganizationalUnit: []string{s.w.Owner.GetName()}},
		Names:     slices.DeleteFunc(slices.Clone(names), s.isSetName),
		Tolerate:  s.isGeneratedName,
		WithRoot:  true,
		Algorithm: ca.Algorithm(), // Given any other, ECK would replace the key and keep the certificate.
		Lifetime:  s.cert,
	}
	cert, key := seen.Data[pki.CertFile], s.reusableKey(seen)
	minor := ca.Meets(request, cert, key, s.now)
	if request.Names = names; minor {
		// The end stays, since a node may go on serving the earlier certificate.
		chain, _ := pki.ParseCerts(cert)
		request.Lifetime = pki.Lifetime{Validity: chain[0].NotAfter.Sub(s.now), RotateBefore: chain[0].NotAfter.Sub(s.cert.RenewAt(chain[0]))}
	}
	leaf, err := ca.Ensure(request, cert, key, s.now)
	if err != nil {
		return served{}, err
	}
	s.renews(leaf.Cert, s.cert)
	return served{map[string][]byte{pki.CertFile: leaf.CertPEM, pki.KeyFile: leaf.KeyPEM, pki.CACertFile: ca.CertPEM()}, true, minor}, nil
}

// reusableKey returns the stored key only if it was made for this cluster: a user's key leaves with the user's certificate.
func (s *step) reusableKey(seen *corev1.Secret) []byte {
	if certs, err := pki.ParseCerts(seen.Data[pki.CertFile]); err != nil || certs[0].Subject.CommonName != s.httpCommonName() {
		return nil
	}
	return seen.Data[pki.KeyFile]
}

// suppliedHTTPCert checks a user's certificate. If it comes with no ca.crt, ours stands in, since the engines need the file.
func (s *step) suppliedHTTPCert(origin InputError, data map[string][]byte, standIn pki.CA) (served, error) {
	bad := func(files string, err error) (served, error) {
		return served{}, badSecret(origin.Field, origin.Name, fmt.Errorf("%s: %w", files, err))
	}
	chain, err := pki.ParseCerts(data[pki.CertFile])
	if err != nil {
		return bad(pki.CertFile, err)
	}
	key := data[pki.KeyFile]
	// An encrypted key cannot be checked: its passphrase is in the keystore.
	if pair, err := pki.ParsePair(pki.EncodeCerts(chain[0]), key); err != nil && !errors.Is(err, pki.ErrEncryptedKey) {
		return bad(pki.KeyFile, err)
	} else if err == nil && s.engine == dialect.OpenSearch {
		if key, err = pki.EncodeKey(pair.Key); err != nil {
			return bad(pki.KeyFile, err)
		}
	}
	next := served{files: map[string][]byte{pki.CertFile: data[pki.CertFile], pki.KeyFile: key, pki.CACertFile: standIn.CertPEM()}}
	if ca := data[pki.CACertFile]; len(ca) > 0 {
		if _, err := pki.ParseCerts(ca); err != nil {
			return bad(pki.CACertFile, err)
		}
		next.files[pki.CACertFile], next.publicCA = ca, true
	}
	return next, s.checkDates(origin, chain[0], s.cert)
}

// replacedBy lists the certificates that stay trusted once next is stored.
func (s *step) replacedBy(seen *corev1.Secret, next map[string][]byte) []replaced {
	var earlier []replaced
	recall(seen, replacedAnnotation, &earlier)
	old, oldErr := pki.ParseCerts(seen.Data[pki.CertFile])
	if current, err := pki.ParseCerts(next[pki.CertFile]); oldErr == nil && err == nil && !old[0].Equal(current[0]) {
		at := s.now.UTC().Truncate(time.Second)
		until := at.Add(replacedGrace)
		if old[0].NotAfter.After(until) {
			until = old[0].NotAfter
		}
		earlier = append(earlier, replaced{pki.Fingerprint(old[0]), at, until})
	}
	earlier = slices.DeleteFunc(earlier, func(r replaced) bool { return !s.now.Before(r.Until) })
	return earlier[max(0, len(earlier)-maxReplaced):]
}

// trust fills in how the operator verifies Pods that mount these files.
func (s *step) trust(files map[string][]byte, earlier []replaced) {
	chain, err := pki.ParseCerts(files[pki.CertFile])
	if err != nil {
		return // No Pod can serve them either.
	}
	trust := pki.Trust{
		Pins: []string{pki.Fingerprint(chain[0])},
	}
	for _, service := range s.endpoint.Services {
		trust.Names = append(trust.Names, s.serviceName(service))
	}
	trust.Roots, _ = pki.ParseCerts(files[pki.CACertFile]) // With no roots, only the pins count.
	for _, r := range earlier {
		trust.Pins = append(trust.Pins, r.Fingerprint)
		s.runAgainAt(r.Until)
	}
	s.httpCA = files[pki.CACertFile]
	s.access.TLS, s.access.TrustID = trust.Config(), trust.ID()
	s.access.Certificate = trust.Pins[0]
}

func (p *pass) httpCommonName() string {
	return p.stem.HTTPService() + "." + p.namespace + "." + p.w.Family().Short + ".local"
}

func (p *pass) serviceName(service string) string { return service + "." + p.namespace + ".svc" }

// httpNames lists what clients may dial, the common name first.
func (p *pass) httpNames(ctx context.Context) ([]string, error) {
	names := []string{p.httpCommonName(), p.stem.HTTPService()}
	for _, service := range p.endpoint.Services {
		names = append(names, p.serviceName(service), service+"."+p.namespace)
	}
	for _, set := range slices.Sorted(maps.Keys(p.pods)) {
		names = append(names, "*."+p.serviceName(string(set)))
	}
	names = append(names, p.endpoint.Service.Spec.ExternalIPs...)
	var service corev1.Service
	if _, err := p.w.Get(ctx, p.endpoint.Services[0], &service); err != nil {
		return nil, err
	}
	for _, ingress := range service.Status.LoadBalancer.Ingress {
		names = append(names, ingress.Hostname, ingress.IP)
	}
	if selfSigned := p.endpoint.TLS.SelfSignedCertificate; selfSigned != nil {
		names = append(names, altNames(selfSigned.SubjectAlternativeNames)...)
	}
	return names, nil
}

// isGeneratedName recognises the name of one of the cluster's own objects. One too many is no reason to reissue.
func (p *pass) isGeneratedName(name string) bool {
	return strings.HasPrefix(strings.TrimPrefix(name, "*."), string(p.stem))
}

func (p *pass) isSetName(name string) bool {
	return strings.HasPrefix(name, "*.") && p.isGeneratedName(name)
}

func altNames(sans []commonv1.SubjectAlternativeName) []string {
	var names []string
	for _, san := range sans {
		names = append(names, san.DNS, san.IP)
	}
	return names
}
