package cluster

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/windlass-operator/windlass/internal/naming"
)

func TestALiveReadKeepsWhatIsKnownOnlyIfNothingHasChanged(t *testing.T) {
	pod := func(ordinal int, uid types.UID, version string) corev1.Pod {
		set := naming.Cluster("db").Set("data")
		return corev1.Pod{ObjectMeta: metav1.ObjectMeta{
			Namespace: "team", Name: set.Pod(ordinal), UID: uid, ResourceVersion: version, Labels: naming.Cluster("db").SetLabels(set),
		}}
	}
	first, second := pod(0, "a", "1"), pod(1, "b", "2")
	known := []corev1.Pod{first, second}
	for name, live := range map[string][]corev1.Pod{
		"the same": known,
		"changed":  {first, pod(1, "b", "3")},
		"replaced": {first, pod(1, "c", "2")},
		"gone":     {first},
		"added":    {first, second, pod(2, "c", "3")},
		"all gone": {},
	} {
		server := fake.NewClientBuilder().WithLists(&corev1.PodList{Items: slices.Clone(live)}).Build()
		p := &pass{reconciler: &reconciler{operator: &operator{live: server}}, key: client.ObjectKey{Namespace: "team", Name: "db"}, name: "db"}
		var list corev1.PodList
		got, err := listLive(t.Context(), p, "PodList", &list, &list.Items, known)
		if err != nil || !slices.Equal(versionsOf(got), versionsOf(live)) {
			t.Errorf("%s: got %v, %v", name, versionsOf(got), err)
		}
		if name == "the same" && list.Items != nil {
			t.Error("Pods that had not changed were read whole")
		}
	}
}
