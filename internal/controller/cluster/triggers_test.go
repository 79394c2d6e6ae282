package cluster

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/windlass-operator/windlass/internal/eviction"
	"github.com/windlass-operator/windlass/internal/naming"
)

func TestOnlyWhatSomethingWaitsOnIsUrgent(t *testing.T) {
	type change func(*corev1.Pod)
	var (
		scheduled change = func(p *corev1.Pod) { p.Spec.NodeName = "host" }
		addressed change = func(p *corev1.Pod) { p.Status.PodIP = "192.0.2.1" }
		annotated change = func(p *corev1.Pod) { p.Annotations = map[string]string{corev1.LabelTopologyZone: "a"} }
		stopping  change = func(p *corev1.Pod) { p.DeletionTimestamp = &metav1.Time{} }
		ended     change = func(p *corev1.Pod) { p.Status.Phase = corev1.PodFailed }
		ready     change = func(p *corev1.Pod) {
			p.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		}
		unready change = func(p *corev1.Pod) { p.Status.Conditions = nil }
		touched change = func(p *corev1.Pod) { p.ResourceVersion = "2" }
		evicted change = func(p *corev1.Pod) { eviction.Request(p, time.Now()) }
	)
	for name, test := range map[string]struct {
		before []change
		then   change
		want   urgency
	}{
		"it may wait for its host's labels": {nil, scheduled, atOnce},
		"the next node waits for it":        {[]change{scheduled}, ready, atOnce},
		"it counts against the budget":      {[]change{scheduled, ready}, unready, atOnce},
		"it begins to stop":                 {[]change{scheduled, ready}, stopping, atOnce},
		"a drain waits for the answer":      {[]change{scheduled, ready}, evicted, atOnce},
		"it has its host's labels":          {[]change{scheduled}, annotated, soon},
		"it has an address":                 {[]change{scheduled}, addressed, soon},
		"it goes on stopping":               {[]change{scheduled, stopping}, ended, never},
		"nothing that we read":              {[]change{scheduled}, touched, never},
	} {
		was := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "db-es-data-0", Labels: map[string]string{
			naming.ClusterLabel: "db", naming.SetLabel: "db-es-data", naming.VersionLabel: "8.19.2",
		}}}
		was.OwnerReferences = []metav1.OwnerReference{{Kind: "StatefulSet", Name: "db-es-data", Controller: new(true)}}
		for _, apply := range test.before {
			apply(was)
		}
		is := was.DeepCopy()
		test.then(is)
		if got := childChanged(was, is); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}
