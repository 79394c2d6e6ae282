//go:build controlplane

package controlplane_test

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	commonv1 "github.com/windlass-operator/windlass/api/common/v1"
	esv1 "github.com/windlass-operator/windlass/api/elasticsearch/v1"
	"github.com/windlass-operator/windlass/internal/pki"
	"github.com/windlass-operator/windlass/test/controlplane/harness"
)

const (
	nodeCerts   = "db-es-default-es-transport-certs"
	publicCerts = "db-es-http-certs-public"
)

// lateSite is a site whose Pods get their files late, and each at another time.
func lateSite(t *testing.T) *harness.Site {
	t.Parallel()
	profile := harness.Quick
	profile.Refresh = 400 * time.Millisecond
	s := plane.NewSite(t, profile)
	s.RunWindlass(observeOften, "--ca-overlap=3s")
	return s
}

func secretKey(c *harness.Cluster, name, key string) []byte {
	return harness.Get[corev1.Secret](c.Site, name).Data[key]
}

func deleteSecrets(c *harness.Cluster, names ...string) {
	for _, name := range names {
		c.Must(c.Client.Delete(c.Context(), harness.Get[corev1.Secret](c.Site, name)))
	}
}

// clientTLS is the configuration of a client that has just read the public CA.
func clientTLS(c *harness.Cluster) (*tls.Config, error) {
	var public corev1.Secret
	err := c.Client.Get(c.Context(), c.Key(publicCerts), &public)
	config := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "db-es-http." + c.Namespace + ".svc"}
	config.RootCAs.AppendCertsFromPEM(public.Data["ca.crt"])
	return config, err
}

// keepConnecting makes TLS connections between all nodes, and to each from a client whose CA file is a second
// behind, until the returned function is called. That fails the test if one was refused.
func keepConnecting(c *harness.Cluster) (stop func()) {
	var between, fromClient int
	var refused []string
	done, wg := make(chan struct{}), sync.WaitGroup{}
	wg.Go(func() {
		var config *tls.Config
		for readAt := (time.Time{}); ; {
			if time.Since(readAt) > time.Second {
				if fresh, err := clientTLS(c); err == nil {
					config, readAt = fresh, time.Now()
				}
			}
			accepted, failures := c.Engine.Greet()
			between, refused = between+accepted, append(refused, failures...)
			var pods corev1.PodList
			_ = c.Client.List(c.Context(), &pods, client.InNamespace(c.Namespace)) // The counts show if this never works.
			for _, pod := range pods.Items {
				if pod.Status.PodIP == "" {
					continue
				}
				if conn, err := tls.Dial("tcp", pod.Status.PodIP+":9200", config); err == nil {
					fromClient++
					conn.Close()
				} else if _, distrusted := errors.AsType[*tls.CertificateVerificationError](err); distrusted {
					refused = append(refused, "client to "+pod.Name+": "+err.Error())
				}
			}
			select {
			case <-done:
				return
			case <-time.After(100 * time.Millisecond):
			}
		}
	})
	halt := sync.OnceFunc(func() { close(done); wg.Wait() })
	c.Cleanup(halt)
	return func() {
		c.Helper()
		if halt(); len(refused) > 0 || between == 0 || fromClient == 0 {
			c.Fatalf("%d connections between nodes and %d from the client; %d refused: %.1000q", between, fromClient, len(refused), strings.Join(refused, "; "))
		}
		c.Logf("%d connections between nodes and %d from the client, none refused", between, fromClient)
	}
}

// awaitRetired waits until a Secret's ca.crt has one CA, which is not the old one.
func awaitRetired(c *harness.Cluster, secret string, old []byte) {
	c.Helper()
	c.Eventually(func() error {
		now := secretKey(c, secret, "ca.crt")
		return differs("only a new CA in "+secret, !bytes.Equal(now, old) && bytes.Count(now, []byte("BEGIN")) == 1, true)
	})
	c.AwaitCondition(esv1.ConditionSecretsInEffect, "True")
}

func TestBothCAsAreReplacedUnderTraffic(t *testing.T) {
	c := running(lateSite(t), elasticsearch("8.19.2", threeNodes))
	before, transportCA, httpCA := c.UIDs(), secretKey(c, nodeCerts, "ca.crt"), secretKey(c, publicCerts, "ca.crt")
	leaf := secretKey(c, nodeCerts, "db-es-default-0.tls.crt")
	stop := keepConnecting(c)
	thaw := c.Hosts.Freeze(harness.Get[corev1.Pod](c.Site, "db-es-default-1"))
	deleteSecrets(c, "db-es-transport-ca-internal", "db-es-http-ca-internal")

	const lags = "db-es-default-1 does not accept a certificate from the current CA"
	c.AwaitCondition(esv1.ConditionSecretsInEffect, "False", lags)
	c.Operator.Kill()
	c.Operator.Start()
	scale(c, 4)
	c.AwaitCondition("Reconciling", "True", "db-es-default-3 gets its certificate once")
	c.AwaitCondition(esv1.ConditionSecretsInEffect, "False", lags, "new HTTP certificate: db-es-default-1 serves an earlier certificate")
	want(t, "the leaves wait for the node that lags", bytes.Equal(secretKey(c, nodeCerts, "db-es-default-0.tls.crt"), leaf), true)
	c.RequireSamePods(before)

	thaw()
	awaitRetired(c, nodeCerts, transportCA)
	awaitRetired(c, publicCerts, httpCA)
	c.AwaitReady()
	stop()
	want(t, "nodes stopped", len(c.Engine.Stops()), 0)
	c.RequireRest()
}

func TestTheUsersTransportCAIsReplacedDuringARoll(t *testing.T) {
	c := running(lateSite(t), elasticsearch("8.19.2", threeNodes))
	before, old := c.UIDs(), secretKey(c, nodeCerts, "ca.crt")
	ca, err := pki.NewCA(pkix.Name{CommonName: "issuer"}, pki.RSA, time.Now(), 90*24*time.Hour)
	c.Must(err)
	files, err := ca.Files()
	c.Must(err)
	files["ca.crt"] = files["tls.crt"] // As cert-manager writes it.
	c.Must(c.Client.Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace, Name: "issuer"}, Data: files}))

	stop := keepConnecting(c)
	configure(c, "node.attr.rack", "r1")
	c.Eventually(func() error { return differs("a node has stopped", len(c.Engine.Stops()) > 0, true) })
	c.Edit(func(spec *esv1.ElasticsearchSpec) { spec.Transport.TLS.Certificate.SecretName = "issuer" })
	c.AwaitReplaced(before)
	awaitRetired(c, nodeCerts, old)
	stop()
	requireOneAtATime(c, c.Engine.Stops(), 3)
	want(t, "the user's CA signs", pki.Chains(secretKey(c, nodeCerts, "db-es-default-2.tls.crt"), ca.CertPEM(), time.Now()), true)
}

// A renewal waits for no window and has no canary.
func TestAnEngineThatCannotReloadRollsForEachStage(t *testing.T) {
	c := running(site(t), openSearch("2.11.0", threeNodes)+"  updateStrategy: {canary: {}, "+closedWindow()+"}\n")
	old, stop := secretKey(c, nodeCerts, "ca.crt"), keepConnecting(c)
	deleteSecrets(c, "db-es-transport-ca-internal")
	awaitRetired(c, nodeCerts, old)
	c.AwaitReady()
	stop()
	for _, stop := range c.Engine.Stops() {
		want(t, "nodes left while "+stop.Name+" stopped", stop.Remaining, 2)
	}
	// The second and third stage can each begin while the last node is away, which then needs no further stop for it.
	if stops := len(c.Engine.Stops()); stops < 7 || stops > 9 {
		t.Errorf("3 nodes were stopped %d times for 3 stages", stops)
	}
}

// logIn asks a node for its health.
func logIn(c *harness.Cluster, user string, password []byte, shown ...tls.Certificate) error {
	config, err := clientTLS(c)
	c.Must(err)
	config.Certificates = shown
	request, err := http.NewRequestWithContext(c.Context(), http.MethodGet, "https://"+c.Pods()[0].Status.PodIP+":9200/_cluster/health", http.NoBody)
	c.Must(err)
	request.SetBasicAuth(user, string(password))
	answer, err := (&http.Transport{TLSClientConfig: config, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	return differs("status", answer.StatusCode, http.StatusOK)
}

func TestDeletingAPasswordRotatesIt(t *testing.T) {
	t.Parallel()
	for user, manifest := range map[string]string{"elastic": elasticsearch("8.19.2", threeNodes), "admin": openSearch("3.5.0", threeNodes)} {
		t.Run(user, func(t *testing.T) {
			c := running(lateSite(t), manifest)
			secrets := map[string]string{user: "db-es-" + user + "-user", "elastic-internal": "db-es-internal-users"}
			old, before := map[string][]byte{}, c.UIDs()
			var thaws []func()
			for _, pod := range c.Pods() {
				thaws = append(thaws, c.Hosts.Freeze(&pod))
			}
			if user == "admin" {
				c.Operator.Stop() // The earlier passwords must not be in its memory alone.
			}
			for user, secret := range secrets {
				old[user] = secretKey(c, secret, user)
				deleteSecrets(c, secret)
			}
			if user == "admin" {
				c.Operator.Start()
			}

			// No Pod has the new files, and the operator must still work.
			c.Eventually(func() error { return c.Client.Get(t.Context(), c.Key("db-es-internal-users"), &corev1.Secret{}) })
			c.Edit(func(spec *esv1.ElasticsearchSpec) { spec.RevisionHistoryLimit = new(int32(3)) })
			c.AwaitCondition(esv1.ConditionReachable, "True")
			for _, thaw := range thaws {
				thaw()
			}
			for user, secret := range secrets {
				c.Eventually(func() error { return logIn(c, user, secretKey(c, secret, user)) })
				want(t, "the old password of "+user, fmt.Sprint(logIn(c, user, old[user])), "status: got 401, want 200")
			}
			c.AwaitCondition(esv1.ConditionSecretsInEffect, "True")
			c.RequireRest()
			c.RequireSamePods(before)
			roll(c)
		})
	}
}

func TestClientCertificates(t *testing.T) {
	t.Parallel()
	for user, manifest := range map[string]string{"elastic": elasticsearch("8.19.2", threeNodes), "admin": openSearch("3.5.0", threeNodes)} {
		t.Run(user, func(t *testing.T) {
			c := running(site(t), manifest)
			password := secretKey(c, "db-es-"+user+"-user", user)
			demand := func(on bool) {
				before := c.UIDs()
				c.Edit(func(spec *esv1.ElasticsearchSpec) { spec.HTTP.TLS.Client.Authentication = on })
				c.AwaitReplaced(before)
				want(t, "a client with no certificate is refused", logIn(c, user, password) != nil, on)
			}
			demand(true)
			ca, err := pki.ParseCA(harness.Get[corev1.Secret](c.Site, "db-es-http-ca-internal").Data)
			c.Must(err)
			leaf, err := ca.Ensure(pki.Request{Subject: pkix.Name{CommonName: "app"}, Names: []string{"app"}, Lifetime: pki.Lifetime{Validity: time.Hour}}, nil, nil, time.Now())
			c.Must(err)
			shown, err := tls.X509KeyPair(leaf.CertPEM, leaf.KeyPEM)
			c.Must(err)
			c.Must(logIn(c, user, password, shown))
			demand(false)
		})
	}
}

func TestASpecCannotAssembleAnOutsideConnection(t *testing.T) {
	s := site(t)
	var asked atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { asked.Store(true) }))
	defer server.Close()
	s.Apply(fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: parts}, stringData: {a: %q, b: ann, c: ann-alone}}`, server.URL))
	s.Create(elasticsearch("8.19.2", `[{name: default, count: 1}]`) +
		"  secureSettings: [{secretName: parts, entries: [{key: a, path: url}, {key: b, path: username}, {key: c, path: password}]}]\n")
	beat := create(s, commonv1.Beat, "ship", "8.19.2", "type: filebeat, deployment: {}, config: {}, elasticsearchRef: {secretName: db-es-secure-settings}")
	beat.AwaitCondition("Stalled", "True", "it was made by the operator")
	want(t, "the server was asked", asked.Load(), false)
}
