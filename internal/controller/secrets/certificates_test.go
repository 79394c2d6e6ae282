package secrets_test

import (
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	commonv1 "github.com/windlass-operator/windlass/api/common/v1"
	"github.com/windlass-operator/windlass/internal/controller/children"
	"github.com/windlass-operator/windlass/internal/controller/secrets"
	"github.com/windlass-operator/windlass/internal/naming"
	"github.com/windlass-operator/windlass/internal/pki"
)

const (
	httpCerts = "demo-es-http-certs-internal"
	nodeCerts = "demo-es-default-es-transport-certs"
)

// verify checks a certificate and key as an ordinary client with that CA would.
func (w *world) verify(certPEM, keyPEM, caPEM, name string) *x509.Certificate {
	w.Helper()
	pair, err := tls.X509KeyPair([]byte(certPEM), []byte(keyPEM))
	w.must(err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(caPEM))
	_, err = pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: name, CurrentTime: w.now})
	w.must(err)
	return pair.Leaf
}

func (w *world) verifyHTTP(name string) {
	w.Helper()
	w.verify(w.text(httpCerts, "tls.crt"), w.text(httpCerts, "tls.key"), w.text("demo-es-http-certs-public", "ca.crt"), name)
}

func (w *world) verifyNode(pod, caPEM string) *x509.Certificate {
	w.Helper()
	return w.verify(w.text(nodeCerts, pod+".tls.crt"), w.text(nodeCerts, pod+".tls.key"), caPEM, "demo-es-transport.default.svc")
}

func TestANewClusterGetsWorkingCertificates(t *testing.T) {
	w := elasticsearch(t)
	access := w.ensure()
	w.verifyHTTP("demo-es-http.default.svc")
	w.verifyHTTP("demo-es-default-1.demo-es-default.default.svc")
	node := w.verifyNode("demo-es-default-1", w.text("demo-es-transport-certs-public", "ca.crt"))
	if got := node.Subject.String(); got != "CN=demo-es-default-1.node.demo.default.es.local,OU=demo" {
		t.Errorf("subject %s", got)
	}
	w.verifyNode("demo-es-default-0", w.text("demo-es-remote-ca", "ca.crt"))
	w.must(w.handshake(access.TLS, w.secret(httpCerts).Data))
	if w.handshake(access.TLS, w.issue(w.newCA("other"), year, "demo-es-http.default.svc")) == nil {
		t.Error("a certificate from another CA was accepted")
	}
	w.rests()
	w.keeper = secrets.NewKeeper(secrets.Options{})
	w.rests()
}

func TestClientsWithOnlyRSACipherSuitesCanConnect(t *testing.T) {
	w := elasticsearch(t)
	w.ensure()
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(w.text("demo-es-http-certs-public", "ca.crt")))
	w.must(w.handshake(&tls.Config{
		RootCAs: roots, ServerName: "demo-es-http.default.svc",
		MaxVersion: tls.VersionTLS12, CipherSuites: []uint16{tls.TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256},
	}, w.secret(httpCerts).Data))
}

// Otherwise ECK, when it is brought back, stores a new key beside the old certificate.
func TestTheHTTPKeyIsOfItsCAsKind(t *testing.T) {
	for name, supplied := range map[string]bool{"a generated CA": false, "a user's ECDSA CA": true} {
		w := elasticsearch(t)
		if supplied {
			ca, err := w.newCA("theirs").Files()
			w.must(err)
			w.put("theirs", files{"ca.crt": ca["tls.crt"], "ca.key": ca["tls.key"]})
			w.spec.HTTP.TLS.Certificate.SecretName = "theirs"
		}
		w.ensure()
		chain, err := pki.ParseCerts(w.secret(httpCerts).Data["tls.crt"])
		w.must(err)
		if leaf, ca := chain[0].PublicKeyAlgorithm, chain[1].PublicKeyAlgorithm; leaf != ca {
			t.Errorf("%s has an %s key, and its certificate an %s key", name, ca, leaf)
		}
	}
}

func TestAStaleCacheReplacesNothing(t *testing.T) {
	w := elasticsearch(t)
	w.ensure()
	var before, after corev1.SecretList
	w.must(w.server.List(t.Context(), &before))
	for _, secret := range before.Items {
		w.unseen = secret.Name
		if _, err := w.try(); err != nil && !children.IsStale(err) {
			t.Errorf("without %s: %v", secret.Name, err)
		}
	}
	w.must(w.server.List(t.Context(), &after))
	if len(before.Items) != 10 || !reflect.DeepEqual(before.Items, after.Items) {
		t.Errorf("%d Secrets before and %d after, or their content differs", len(before.Items), len(after.Items))
	}
}

func TestRenewalKeepsOldAndNewNodesTrustingEachOther(t *testing.T) {
	w := elasticsearch(t)
	w.ensure()
	first, old := w.ensure(), w.secret(nodeCerts).Data
	w.now = first.RenewAt.Add(time.Minute)
	if second := w.ensure(); second.RenewAt.Sub(first.RenewAt) < time.Hour || second.TrustID == first.TrustID {
		t.Errorf("not renewed: next at %s, was %s", second.RenewAt, first.RenewAt)
	}
	w.verifyNode("demo-es-default-0", string(old["ca.crt"]))
	w.verify(string(old["demo-es-default-0.tls.crt"]), string(old["demo-es-default-0.tls.key"]), w.text(nodeCerts, "ca.crt"), "")
	w.now = w.now.Add(year / 2)
	w.ensure()
	w.verifyNode("demo-es-default-0", w.text(nodeCerts, "ca.crt"))
	w.verifyHTTP("demo-es-http")
}

func TestHTTPNamesFollowTheSpecAndTheLoadBalancer(t *testing.T) {
	w := elasticsearch(t)
	w.spec.HTTP.TLS.SelfSignedCertificate = &commonv1.SelfSignedCertificate{
		SubjectAlternativeNames: []commonv1.SubjectAlternativeName{{DNS: "search.example.com"}, {IP: "2001:DB8:0::1"}},
	}
	w.ensure()
	w.rests()
	w.verifyHTTP("search.example.com")
	w.verifyHTTP("2001:db8::1")
	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "demo-es-http", Labels: naming.Cluster("demo").Labels()}}
	service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: "192.0.2.7"}}
	w.must(w.server.Create(t.Context(), service))
	w.spec.HTTP.TLS.SelfSignedCertificate = nil
	w.ensure()
	w.verifyHTTP("192.0.2.7")
	chain, err := pki.ParseCerts(w.secret(httpCerts).Data["tls.crt"])
	w.must(err)
	w.lacks(strings.Join(chain[0].DNSNames, " "), "example.com")
}

func TestAUsersCertificate(t *testing.T) {
	w := elasticsearch(t)
	w.ensure()
	ours, ca := w.secret(httpCerts).Data, w.newCA("public")
	w.spec.HTTP.TLS.Certificate.SecretName = "mine"
	w.must(w.handshake(w.refused("spec.http.tls.certificate.secretName", "Secret mine", "does not exist").TLS, ours))

	theirs := w.issue(ca, year, "search.example.com")
	w.put("mine", theirs)
	w.ensure()
	w.rests()
	if w.text(httpCerts, "ca.crt") == "" || w.text("demo-es-http-certs-public", "ca.crt") != "" {
		t.Error("our CA must stand in for the engine, and must not be offered to clients")
	}
	w.keeper = secrets.NewKeeper(secrets.Options{})
	access := w.ensure()
	w.must(w.handshake(access.TLS, theirs))
	w.must(w.handshake(access.TLS, ours)) // A Pod that has not reloaded yet.
	if w.handshake(access.TLS, w.issue(ca, year, "other.example.com")) == nil {
		t.Error("another customer of the same CA was accepted")
	}

	for cause, bad := range map[string]files{
		"does not match": {"tls.crt": theirs["tls.crt"], "tls.key": ours["tls.key"]},
		"expired":        w.issue(ca, -time.Minute, "search.example.com"),
		"tls.crt":        {"tls.key": theirs["tls.key"]},
	} {
		w.put("mine", bad)
		w.must(w.handshake(w.refused("Secret mine", cause).TLS, theirs))
		if w.writes > 0 {
			t.Errorf("%s: %d writes", cause, w.writes)
		}
	}
}

func TestExpiriesAreThoseOfTheFirstCertificateToEnd(t *testing.T) {
	w := elasticsearch(t)
	w.spec.HTTP.TLS.Certificate.SecretName = "mine"
	w.put("mine", w.issue(w.newCA("public"), 48*time.Hour, "search.example.com"))
	// The last answer is a remembered one.
	for range 3 {
		left := map[string]time.Duration{}
		for _, e := range w.ensure().Expiries {
			if left[e.Use] += e.At.Sub(w.now).Round(time.Hour); !e.Due.After(w.now) || !e.Due.Before(e.At) {
				t.Errorf("%+v", e)
			}
		}
		if left["http"] != 48*time.Hour || left["transport"] != secrets.DefaultValidity {
			t.Errorf("got %v", left)
		}
	}
}

func TestASharedCADoesNotLetOneClusterPassForAnother(t *testing.T) {
	w, dir := elasticsearch(t), t.TempDir()
	ca := w.newCA("shared")
	caFiles, err := ca.Files()
	w.must(err)
	for name, content := range caFiles {
		w.must(os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	w.keeper = secrets.NewKeeper(secrets.Options{CADir: dir})
	access := w.ensure()
	w.verifyNode("demo-es-default-0", string(ca.CertPEM()))
	w.must(w.handshake(access.TLS, w.issue(ca, year, "demo-es-http.default.svc")))
	if w.handshake(access.TLS, w.issue(ca, year, "other-es-http.default.svc")) == nil {
		t.Error("another cluster was accepted")
	}
}

func TestAUsersTransportCAAndExtraTrust(t *testing.T) {
	w := elasticsearch(t)
	ca, extra := w.newCA("mine"), string(w.newCA("remote").CertPEM())
	caFiles, err := ca.Files()
	w.must(err)
	w.put("my-ca", files{"ca.crt": caFiles["tls.crt"], "ca.key": caFiles["tls.key"]})
	trust := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "trust"}, Data: map[string]string{"ca.crt": extra}}
	w.must(w.server.Create(t.Context(), trust))
	w.spec.Transport.TLS.Certificate.SecretName = "my-ca"
	w.spec.Transport.TLS.CertificateAuthorities.ConfigMapName = "trust"
	w.spec.Transport.TLS.OtherNameSuffix = "nodes.example"
	w.ensure()
	w.rests()

	w.must(w.server.Delete(t.Context(), trust))
	w.pods["demo-es-default"] = 3
	w.refused("certificateAuthorities.configMapName", "ConfigMap trust")
	w.contains(w.text(nodeCerts, "ca.crt"), extra)
	w.contains(w.verifyNode("demo-es-default-2", string(ca.CertPEM())).Subject.CommonName, "demo-es-default-2.nodes.example")
}

func TestCertificatesLastAsLongAsTheirPods(t *testing.T) {
	w := elasticsearch(t)
	w.ensure()
	w.pods = map[naming.Set]int{"demo-es-new": 1}
	w.live = []corev1.Pod{{ObjectMeta: metav1.ObjectMeta{Name: "demo-es-default-0", Labels: map[string]string{naming.SetLabel: "demo-es-default"}}}}
	w.ensure()
	if w.text(nodeCerts, "demo-es-default-0.tls.key") == "" || w.text(nodeCerts, "demo-es-default-1.tls.key") != "" {
		t.Error("only the running Pod should keep its key")
	}
	w.live = nil
	if w.ensure(); w.secret(nodeCerts).Data != nil {
		t.Error("the Secret outlived its set")
	}
}

func TestAThousandPodsFitInOneSecret(t *testing.T) {
	w := elasticsearch(t)
	w.pods["demo-es-default"] = 1000
	w.ensure()
	w.verify(w.text(nodeCerts, "demo-es-default-999.tls.crt"), w.text(nodeCerts, "demo-es-default-999.tls.key"), w.text(nodeCerts, "ca.crt"), "demo-es-transport")
	w.start("9.1.0")
	w.remove("demo-es-transport-ca-internal")
	w.confirm(secrets.ReasonTrustingCA) // With two CAs.
	w.live, w.pods["demo-es-default"] = nil, 2000
	w.refused("2000 Pods", "split the nodeSet")
}

func TestAThousandPodsWithLongNamesFit(t *testing.T) {
	w := elasticsearch(t)
	w.owner.SetName("observability-logs")
	w.owner.SetNamespace("platform-production-eu")
	w.pods = map[naming.Set]int{"observability-logs-es-data-hot-zone-a": 1000}
	w.ensure()
}

// The Secrets here have the shape of ECK's: RSA, a chain, the Pod's IP, and a v1beta1 owner.
func TestTakeoverLeavesCertificatesUntouched(t *testing.T) {
	w := elasticsearch(t)
	ca, err := pki.NewCA(pkix.Name{CommonName: "demo-transport", OrganizationalUnit: []string{"demo"}}, pki.RSA, w.now, year)
	w.must(err)
	caFiles, err := ca.Files()
	w.must(err)
	name := "demo-es-default-0.node.demo.default.es.local"
	leaf, err := ca.Ensure(pki.Request{
		Subject:   pkix.Name{CommonName: name, OrganizationalUnit: []string{"demo"}},
		Names:     []string{name, "demo-es-transport.default.svc", "demo-es-default-0.demo-es-default", "10.0.0.5", "127.0.0.1"},
		OtherName: true, WithRoot: true, Algorithm: pki.RSA, Lifetime: pki.Lifetime{Validity: year},
	}, nil, nil, w.now)
	w.must(err)
	w.put("demo-es-transport-ca-internal", caFiles, madeByECK)
	w.put(nodeCerts, files{"ca.crt": ca.CertPEM(), "demo-es-default-0.tls.crt": leaf.CertPEM, "demo-es-default-0.tls.key": leaf.KeyPEM}, madeByECK)
	remote := w.newCA("remote").CertPEM()
	w.put("demo-es-other-remote-ca", files{"ca.crt": remote}, madeByECK, func(s *corev1.Secret) { s.Labels[naming.TypeLabel] = "remote-ca" })
	w.ensure()
	if !reflect.DeepEqual(w.secret("demo-es-transport-ca-internal").Data, caFiles) || w.text(nodeCerts, "demo-es-default-0.tls.crt") != string(leaf.CertPEM) {
		t.Error("the CA or the running Pod's certificate changed")
	}
	w.verifyNode("demo-es-default-1", string(ca.CertPEM()))
	w.contains(w.text("demo-es-remote-ca", "ca.crt"), string(remote))
	w.rests()
}

func madeByECK(secret *corev1.Secret) {
	secret.Labels = naming.Cluster("demo").Labels()
	secret.OwnerReferences = []metav1.OwnerReference{
		{APIVersion: "elasticsearch.k8s.elastic.co/v1beta1", Kind: "Elasticsearch", Name: "demo", UID: "uid-1", Controller: new(true)},
	}
}
