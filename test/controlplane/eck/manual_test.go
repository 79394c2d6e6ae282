//go:build eck

package eck_test

import (
	"strings"
	"testing"

	"github.com/windlass-operator/windlass/test/controlplane/harness"
	"github.com/windlass-operator/windlass/test/model"
)

// installation has the names of ECK's own objects. Both operators really run as processes, which the
// test stops and starts where a kubelet would.
const installation = `
{apiVersion: v1, kind: Namespace, metadata: {name: elastic-system}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: elastic-operator, namespace: elastic-system, labels: {control-plane: elastic-operator}}
spec:
  selector: {matchLabels: {control-plane: elastic-operator}}
  template:
    metadata: {labels: {control-plane: elastic-operator}}
    spec: {schedulerName: none, serviceAccountName: absent, containers: [{name: manager, image: none}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: elastic-webhook.k8s.elastic.co}
webhooks:
  - name: elastic-es-validation-v1.k8s.elastic.co
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {namespace: elastic-system, name: absent}}
`

const logs = `{apiVersion: elasticsearch.k8s.elastic.co/v1, kind: Elasticsearch, metadata: {name: logs},
  spec: {version: 8.19.0, nodeSets: [{name: default, count: 3}]}}`

func TestTheManualsCommands(t *testing.T) {
	eck, err := harness.FindECK()
	if err != nil {
		t.Fatal(err)
	}
	s := harness.StartFor(t, eck.CRDs).NamedSite(t, "search", "baseline", harness.Quick)
	_, err = s.Kubectl(strings.NewReader(installation), "apply", "--filename", "-")
	s.Must(err)
	moving, upgrading := s.OpenPage("from-eck.md"), s.OpenPage("upgrading.md")

	peer := s.RunECK(eck)
	c := s.Create(logs)
	c.AwaitReady()
	c.CreateIndex(model.IndexSpec{Name: "logs", Shards: 6, Replicas: 1})
	c.AwaitReady()
	pods := c.UIDs()

	report := moving.Run("windlass adopt")
	for _, line := range []string{"Elasticsearch search/logs: ready", "kubectl -n elastic-system scale statefulset elastic-operator --replicas=0"} {
		if !strings.Contains(report, line) {
			t.Errorf("the report lacks %q", line)
		}
	}
	moving.Run("--replicas=0")
	peer.Stop()
	moving.Run("kubectl delete validatingwebhookconfiguration")
	moving.Run("helm install")
	windlass := s.RunWindlass("--elasticsearch-observation-interval=1s")
	moving.Run("kubectl wait")
	c.RequireSamePods(pods)

	c.SetVersion("8.19.99")
	c.AwaitCondition("Stalled", "True", "8.19.99")
	if shown := upgrading.Run("windlass status"); !strings.Contains(shown, "cannot be pulled") {
		t.Error("nothing shown says why the cluster waits")
	}
	upgrading.Run(`"8.19.0"`)
	c.AwaitReady()
	upgrading.Run("helm upgrade")
	c.RequireSamePods(pods)

	upgrading.Run("waive-upgrade-checks")
	upgrading.Run(`"9.1.0"`)
	c.AwaitReplaced(pods)
	pods = c.UIDs()
	upgrading.Run("restart-trigger")
	c.AwaitReplaced(pods)
	upgrading.Run("disable-downgrade-validation")

	windlass.Stop()
	moving.Run("helm uninstall")
	peer.Start()
	awaitAnswer(&cluster{Cluster: c})
}
