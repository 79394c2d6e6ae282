//go:build bench

package fleet_test

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	commonv1 "github.com/windlass-operator/windlass/api/common/v1"
	esv1 "github.com/windlass-operator/windlass/api/elasticsearch/v1"
	"github.com/windlass-operator/windlass/test/bench/compare"
	"github.com/windlass-operator/windlass/test/controlplane/harness"
)

// grow runs a scenario against Windlass at a tenth of a size, and then at that size. A ratio up to 10 is no faster than the job.
func grow(t *testing.T, title string, full int, scenario func(t *testing.T, plane *harness.Plane, n int) []compare.Figure) {
	tenth := max(full/10, 1)
	var figures [2][]compare.Figure
	for i, n := range []int{tenth, 10 * tenth} {
		if !t.Run(fmt.Sprint(n), func(t *testing.T) { figures[i] = scenario(t, harness.StartFor(t, harness.CRDs()), n) }) {
			return
		}
	}
	out := compare.Table(t, fmt.Sprintf("%s\t%d\t%d\tratio", title, tenth, 10*tenth))
	for i, large := range figures[1] {
		small, ratio := figures[0][i].Value, "-"
		if small > 0 {
			ratio = fmt.Sprintf("%.1f", large.Value/small)
		}
		fmt.Fprintf(out, "%s\t%s\t%s\t%s\n", large.Name, compare.Round(small), compare.Round(large.Value), ratio)
	}
}

func operated(t *testing.T, plane *harness.Plane) *harness.Site {
	s := plane.NamedSite(t, "bench", "baseline", profile)
	s.RunWindlass()
	return s
}

// cost is what the operator spends on some work and its aftermath.
func (f fleet) cost(work func()) []compare.Figure {
	f.awaitRest()
	before := f.read()
	work()
	took := time.Since(before.at)
	f.awaitRest()
	after := f.read()
	return []compare.Figure{
		{Name: "time, s", Value: took.Seconds()},
		{Name: "CPU s", Value: (after.cpu - before.cpu).Seconds()},
		{Name: "Kubernetes writes", Value: float64(after.writes - before.writes)},
		{Name: "peak memory, MiB", Value: compare.Mebibytes(f.Operator.Usage().PeakMemory)},
	}
}

// keyless leaves out what costs the same in a fleet of any size.
const keyless = `{apiVersion: windlass.dev/v1, kind: OpenSearch, metadata: {name: NAME},
  spec: {version: 3.5.0, security: {disabled: true}, nodeSets: [{name: default, count: 1}]}}`

// command times the command line, which must print a text that many times.
func command(t *testing.T, plane *harness.Plane, text string, times int, args ...string) []compare.Figure {
	binary, err := harness.Windlass()
	if err != nil {
		t.Fatal(err)
	}
	name := strings.Join(args, " ")
	cmd, began := exec.Command(binary, append(args, "--kubeconfig", plane.Kubeconfig())...), time.Now()
	if out, err := cmd.CombinedOutput(); strings.Count(string(out), text) != times {
		t.Fatalf("%s: %v: %.2000s", name, err, out)
	}
	return []compare.Figure{
		{Name: name + ": time, s", Value: time.Since(began).Seconds()},
		{Name: name + ": CPU s", Value: (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()},
	}
}

// TestGrowthOfAFleet has ten times TestFleet's number of clusters, in namespaces of twenty. They have one node, so that
// a small machine can hold them.
func TestGrowthOfAFleet(t *testing.T) {
	const perNamespace = 20
	grow(t, "one-node clusters", 10*size(t), func(t *testing.T, plane *harness.Plane, n int) []compare.Figure {
		var sites []*harness.Site
		for len(sites)*perNamespace < n {
			sites = append(sites, plane.NamedSite(t, fmt.Sprint("team-", len(sites)), "baseline", profile))
		}
		all := fleet{Site: &harness.Site{TB: t, Plane: plane}}
		all.RunWindlass()
		began := time.Now()
		for _, s := range sites {
			all.clusters = append(all.clusters, create(s, keyless, "db", min(perNamespace, n-len(all.clusters))).clusters...)
		}
		return slices.Concat(live(all, began, 20*time.Second),
			command(t, plane, "os/db-", n, "status", "--all-namespaces"),
			command(t, plane, "OpenSearch team-0/db-0", 1, "status", "opensearch/db-0", "--namespace=team-0"))
	})
}

// TestGrowthOfReferences has Kibanas that all refer to one cluster.
func TestGrowthOfReferences(t *testing.T) {
	grow(t, "references to one cluster", size(t)/2, func(t *testing.T, plane *harness.Plane, n int) []compare.Figure {
		f := create(operated(t, plane), elasticsearch(1), "db", 1)
		f.awaitReady()
		return f.cost(func() {
			for i := range n {
				f.Apply(fmt.Sprintf(`{apiVersion: kibana.k8s.elastic.co/v1, kind: Kibana, metadata: {name: ui-%d},
  spec: {version: 8.19.2, count: 1, elasticsearchRef: {name: db-0}}}`, i))
			}
			for i := range n {
				f.Within(limit, f.Product(commonv1.Kibana, fmt.Sprint("ui-", i)).Ready)
			}
		})
	})
}

// TestGrowthOfPolicies has one policy that selects every cluster.
func TestGrowthOfPolicies(t *testing.T) {
	const items = `{elasticsearch: {clusterSettings: {indices.recovery.max_bytes_per_sec: 50mb},
  ingestPipelines: {stamp: {processors: [{set: {field: a, value: b}}]}},
  indexTemplates: {composableIndexTemplates: {logs: {index_patterns: [logs-*]}}}}}`
	grow(t, "clusters under one policy", size(t), func(t *testing.T, plane *harness.Plane, n int) []compare.Figure {
		f := create(operated(t, plane), keyless, "db", n)
		f.awaitReady()
		return f.cost(func() {
			f.Apply(harness.Policy("base", items))
			f.Within(limit, func() error { return f.PolicyIs("base", "Ready", fmt.Sprintf(`"readyCount":"%d/%[1]d"`, n)) })
		})
	})
}

// TestGrowthOfCAReplacement deletes the transport CA of a running cluster, and waits until the old one is trusted no more.
func TestGrowthOfCAReplacement(t *testing.T) {
	grow(t, "nodes that get a new CA", size(t)/2, func(t *testing.T, plane *harness.Plane, n int) []compare.Figure {
		f := create(operated(t, plane), fmt.Sprintf(`{apiVersion: elasticsearch.k8s.elastic.co/v1, kind: Elasticsearch, metadata: {name: NAME},
  spec: {version: 8.19.2, nodeSets: [{name: master, count: 1}, {name: data, count: %d, config: {node.roles: [data]}}]}}`, n), "db", 1)
		c := f.clusters[0]
		c.Within(limit, c.Ready)
		trusted := func() []byte {
			return harness.Get[corev1.Secret](f.Site, "db-0-es-data-es-transport-certs").Data["ca.crt"]
		}
		old, pods := trusted(), c.UIDs()
		defer c.RequireSamePods(pods)
		return f.cost(func() {
			f.Must(f.Client.Delete(f.Context(), harness.Get[corev1.Secret](f.Site, "db-0-es-transport-ca-internal")))
			f.Within(limit, func() error {
				if bytes.Contains(trusted(), old) || !meta.IsStatusConditionTrue(c.Resource().ClusterStatus().Conditions, esv1.ConditionSecretsInEffect) {
					return errors.New("the old CA is still in use")
				}
				return nil
			})
		})
	})
}

// TestGrowthOfAdopt runs the command on resources that no operator has touched.
func TestGrowthOfAdopt(t *testing.T) {
	grow(t, "clusters that adopt judges", 10*size(t), func(t *testing.T, plane *harness.Plane, n int) []compare.Figure {
		s := plane.NamedSite(t, "bench", "baseline", profile)
		create(s, elasticsearch(3), "db", n)
		// It exits with 1, since none of them has formed.
		return command(t, plane, "has not formed yet", n, "adopt")
	})
}
