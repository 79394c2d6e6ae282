// Package policy applies StackConfigPolicies. A cluster's or a product's own pass resolves those that select it,
// through its Subject, so nothing is ever rendered before they are known. The Board turns what the subjects
// find into each policy's status.
package policy

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/windlass-operator/windlass/api"
	policyv1 "github.com/windlass-operator/windlass/api/stackconfigpolicy/v1alpha1"
	"github.com/windlass-operator/windlass/internal/controller/caches"
	"github.com/windlass-operator/windlass/internal/controller/report"
	"github.com/windlass-operator/windlass/internal/controller/share"
	"github.com/windlass-operator/windlass/internal/policy"
	"github.com/windlass-operator/windlass/internal/stack"
	"github.com/windlass-operator/windlass/internal/validate"
)

// Options are the operator's settings.
type Options struct {
	Caches   *caches.Set
	Share    *share.Share
	Validate validate.Options
	// ObserveInterval is the least time between two looks for drift in one cluster.
	ObserveInterval time.Duration
	// Standby returns why the operator must not act now, or nothing.
	Standby func() string
}

// Board is what all subjects share.
type Board struct {
	Options
	global policy.Global
	client client.Client
	live   client.Reader
	events report.Events

	mu       sync.Mutex
	subjects map[stack.ID]*Subject
	// queue is nil until the controller has started, which then looks at every policy.
	queue workQueue
}

type workQueue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// statusDelay lets one write of a policy's status tell of many clusters. It grows with the fleet, as the status does.
const statusDelay, statusDelayEach = 100 * time.Millisecond, 2 * time.Millisecond

// Setup adds the controller of policies' status, and the watch that wakes the resources which a policy concerns.
func Setup(mgr manager.Manager, o Options) (*Board, error) {
	b := &Board{
		Options: o, global: o.Validate.GlobalPolicies, client: mgr.GetClient(), live: mgr.GetAPIReader(),
		events: report.NewEvents(mgr), subjects: map[stack.ID]*Subject{},
	}
	c, err := controller.New("policies", mgr, controller.Options{Reconciler: b})
	if err != nil {
		return nil, err
	}
	changed := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return revision(e.ObjectOld) != revision(e.ObjectNew) || !maps.Equal(e.ObjectOld.GetLabels(), e.ObjectNew.GetLabels())
	}}
	watch := func(kind client.Object, concerned handler.MapFunc) error {
		return c.Watch(source.Kind(mgr.GetCache(), kind, handler.EnqueueRequestsFromMapFunc(concerned), changed))
	}
	err = errors.Join(watch(&policyv1.StackConfigPolicy{}, b.policyChanged), c.Watch(source.Func(func(_ context.Context, q workQueue) error {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.queue = q
		return nil
	})))
	for _, kind := range policy.Targets {
		err = errors.Join(err, watch(api.New(kind), b.targetChanged))
	}
	return b, err
}

// policyChanged wakes only the resources that the policy selects, or has selected.
func (b *Board) policyChanged(_ context.Context, obj client.Object) []reconcile.Request {
	selector := policy.Selector(obj.(*policyv1.StackConfigPolicy))
	b.mu.Lock()
	defer b.mu.Unlock()
	for id, s := range b.subjects {
		if s.concerns[policy.Name(obj)] || b.global.Reaches(obj.GetNamespace(), id.Namespace) && selector.Matches(s.labels) {
			s.holder.Errands.Wake()
		}
	}
	return []reconcile.Request{{NamespacedName: client.ObjectKeyFromObject(obj)}}
}

func (b *Board) targetChanged(ctx context.Context, target client.Object) (requests []reconcile.Request) {
	policies, err := b.selecting(ctx, target)
	if err != nil {
		log.FromContext(ctx).Error(err, "Cannot find the policies that select a resource", "name", target.GetName())
	}
	for _, p := range policies {
		requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(p)})
	}
	return requests
}

// selecting returns the cache's own objects. It waits for the cache to fill.
func (b *Board) selecting(ctx context.Context, target client.Object) (policies []*policyv1.StackConfigPolicy, err error) {
	listed := map[string]bool{"": true}
	for _, namespace := range append([]string{target.GetNamespace()}, b.global...) {
		if listed[namespace] || !b.Caches.Covers(namespace) {
			continue
		}
		listed[namespace] = true
		var list policyv1.StackConfigPolicyList
		if err := b.client.List(ctx, &list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy); err != nil {
			return nil, err
		}
		for i := range list.Items {
			if p := &list.Items[i]; p.DeletionTimestamp == nil && selects(policy.Selector(p), target) {
				policies = append(policies, p)
			}
		}
	}
	return policies, nil
}

func selects(selector labels.Selector, target client.Object) bool {
	return selector.Matches(labels.Set(target.GetLabels()))
}
