// Package cluster is the controller of Elasticsearch and OpenSearch resources. Each pass observes
// Kubernetes and the engine, calls the pure planner, acts on its decision and writes status.
package cluster

import (
	"context"
	"errors"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	clientv1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	esv1 "github.com/windlass-operator/windlass/api/elasticsearch/v1"
	windlassv1 "github.com/windlass-operator/windlass/api/windlass/v1"
	"github.com/windlass-operator/windlass/internal/controller/caches"
	"github.com/windlass-operator/windlass/internal/controller/places"
	"github.com/windlass-operator/windlass/internal/controller/policy"
	"github.com/windlass-operator/windlass/internal/controller/queue"
	"github.com/windlass-operator/windlass/internal/controller/reference"
	"github.com/windlass-operator/windlass/internal/controller/remotes"
	"github.com/windlass-operator/windlass/internal/controller/report"
	"github.com/windlass-operator/windlass/internal/controller/secrets"
	"github.com/windlass-operator/windlass/internal/controller/share"
	"github.com/windlass-operator/windlass/internal/metrics"
	"github.com/windlass-operator/windlass/internal/render"
	"github.com/windlass-operator/windlass/internal/validate"
)

// Options are the operator's settings.
type Options struct {
	Caches     *caches.Set
	References *reference.Resolver
	Metrics    *metrics.Clusters
	Policies   *policy.Board
	Render     render.Options
	Validate   validate.Options
	Secrets    secrets.Options
	// Concurrency is how many clusters are worked on at once. One that waits for its engine does not count.
	Concurrency                    int
	EngineTimeout, ObserveInterval time.Duration
	// ConcurrentRolls is how many clusters may restart nodes at once. Zero means no limit.
	ConcurrentRolls int
	// JudgeEvictions means that the webhook asks the planner about each eviction.
	JudgeEvictions bool
	// Standby returns why the operator must not act now, or nothing.
	Standby func() string
	Share   *share.Share
}

const (
	byReference = "reference"
	// workersPerSlot bounds the passes in flight, most of which may be waiting for engines.
	workersPerSlot = 100
)

// Setup adds a controller for each kind to a manager whose cache was made with [caches.Options].
func Setup(mgr manager.Manager, o Options) error {
	core, err := clientv1.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return err
	}
	shared := &operator{
		Options: o, client: mgr.GetClient(), live: mgr.GetAPIReader(), names: o.Caches.Names, core: core,
		events: report.NewEvents(mgr), slots: make(queue.Slots, max(o.Concurrency, 1)),
	}
	shared.places = places.New(o.ConcurrentRolls, shared.placeHolders)
	return errors.Join(
		remotes.IndexCopies(mgr),
		shared.control(mgr, &esv1.Elasticsearch{}, &esv1.ElasticsearchList{}),
		shared.control(mgr, &windlassv1.OpenSearch{}, &windlassv1.OpenSearchList{}),
	)
}

func (o *operator) control(mgr manager.Manager, kind esv1.Cluster, list client.ObjectList) error {
	r := &reconciler{operator: o, kind: kind, list: list, keeper: secrets.NewKeeper(o.Secrets), trackers: map[client.ObjectKey]*tracker{}}
	if err := mgr.GetFieldIndexer().IndexField(context.Background(), kind, byReference, func(o client.Object) []string {
		userSecrets, configMaps := secrets.Referenced(o.(esv1.Cluster))
		return append(userSecrets, configMaps...)
	}); err != nil {
		return err
	}
	if err := remotes.Index(mgr, kind); err != nil {
		return err
	}

	b := builder.ControllerManagedBy(mgr).Named(strings.ToLower(kind.Engine())).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: workersPerSlot * cap(o.slots),
			NewQueue:                queue.WithSlots[reconcile.Request](o.slots),
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](50*time.Millisecond, 30*time.Second),
		}).
		For(kind, builder.WithPredicates(predicate.Funcs{UpdateFunc: resourceChanged})).
		WatchesRawSource(source.Func(func(ctx context.Context, q workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
			r.lifetime, r.wake = ctx, func(key client.ObjectKey) { q.Add(reconcile.Request{NamespacedName: key}) }
			return nil
		}))
	for _, child := range caches.ClusterChildren() {
		b = b.Watches(child, childEvents)
	}
	for _, name := range []string{"Secret", "ConfigMap"} {
		input := caches.Name(name)
		b = b.WatchesRawSource(source.Kind(o.names, input, handler.EnqueueRequestsFromMapFunc(o.referrers(list)), afterTheStart))
	}
	return b.Complete(r)
}

func (o *operator) referrers(kind client.ObjectList) handler.MapFunc {
	return func(ctx context.Context, input client.Object) (requests []reconcile.Request) {
		list := kind.DeepCopyObject().(client.ObjectList)
		err := o.client.List(ctx, list, client.InNamespace(input.GetNamespace()),
			client.MatchingFields{byReference: input.GetName()}, client.UnsafeDisableDeepCopy)
		if err == nil {
			err = meta.EachListItem(list, func(item runtime.Object) error {
				requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(item.(client.Object))})
				return nil
			})
		}
		if err != nil {
			log.FromContext(ctx).Error(err, "Cannot find the clusters that refer to an object", "name", input.GetName())
		}
		return requests
	}
}
