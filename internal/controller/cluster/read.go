package cluster

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/internal/controller/caches"
	"github.com/windlass-operator/windlass/internal/controller/report"
	"github.com/windlass-operator/windlass/internal/describe"
	"github.com/windlass-operator/windlass/internal/naming"
)

func (p *pass) readCache(ctx context.Context) (*world, error) {
	var sets appsv1.StatefulSetList
	var pods corev1.PodList
	var claims corev1.PersistentVolumeClaimList
	for _, list := range []client.ObjectList{&sets, &pods, &claims} {
		err := p.client.List(ctx, list, client.InNamespace(p.key.Namespace), client.MatchingFields{caches.ByCluster: p.key.Name}, client.UnsafeDisableDeepCopy)
		if err != nil {
			return nil, err
		}
	}
	w := &world{resource: p.resource, cached: true}
	w.sets, w.pods, w.claims = describe.OfSets(p.name, sets.Items), describe.OfSets(p.name, pods.Items), describe.OfSets(p.name, claims.Items)
	return w, p.complete(ctx, p.client, w)
}

// readLive asks the API server. It shares with known the Pods and the claims that are still as they were.
func (p *pass) readLive(ctx context.Context, known *world) (_ *world, err error) {
	w := &world{resource: p.blank()}
	if err := p.live.Get(ctx, p.key, w.resource); client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	// Another resource may have taken the name, and the objects would then be its own.
	if w.resource.GetUID() != p.uid || !report.Managed(w.resource) || !p.Share.Holds(w.resource) {
		return nil, errStale
	}
	w.resource.SetManagedFields(nil)

	var sets appsv1.StatefulSetList
	var pods corev1.PodList
	var claims corev1.PersistentVolumeClaimList
	// The sets' counters follow each Pod, so they have mostly changed.
	if w.sets, err = listLive(ctx, p, "StatefulSetList", &sets, &sets.Items, nil); err != nil {
		return nil, err
	}
	if w.pods, err = listLive(ctx, p, "PodList", &pods, &pods.Items, known.pods); err != nil {
		return nil, err
	}
	if w.claims, err = listLive(ctx, p, "PersistentVolumeClaimList", &claims, &claims.Items, known.claims); err != nil {
		return nil, err
	}
	if err := p.complete(ctx, p.live, w); err != nil {
		return nil, err
	}
	p.wrote, p.lastLive = false, new(w.stamp)
	return w, nil
}

// listLive gives the cluster's objects of one kind. Known ones, which must be of the core group, are first
// compared by their metadata: the rest is most of the cost, and every stop waits for this read.
func listLive[T any, P object[T]](ctx context.Context, p *pass, kind string, list client.ObjectList, items *[]T, known []T) ([]T, error) {
	options := []client.ListOption{client.InNamespace(p.key.Namespace), client.MatchingLabels{naming.ClusterLabel: p.key.Name}}
	if len(known) > 0 {
		heads := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: kind}}
		if err := p.live.List(ctx, heads, options...); err != nil {
			return nil, err
		}
		if slices.Equal(versionsOf(describe.OfSets(p.name, heads.Items)), versionsOf[T, P](known)) {
			return known, nil
		}
	}
	err := p.live.List(ctx, list, options...)
	return describe.OfSets[T, P](p.name, *items), err
}

// complete adds the record, and stamps all.
func (p *pass) complete(ctx context.Context, reader client.Reader, w *world) error {
	w.record = &corev1.ConfigMap{}
	err := reader.Get(ctx, client.ObjectKey{Namespace: p.key.Namespace, Name: p.name.State()}, w.record)
	w.stamp = stampOf(w)
	return client.IgnoreNotFound(err)
}
