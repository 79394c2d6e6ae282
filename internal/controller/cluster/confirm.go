package cluster

import (
	"context"
	"maps"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/internal/controller/caches"
	"github.com/windlass-operator/windlass/internal/plan"
)

// confirm decides again on Kubernetes' word, not the cache's. That read comes after the engine's, so a
// Pod that had begun to stop by then is seen as stopping.
func (p *pass) confirm(ctx context.Context) error {
	if p.onlyRejoins(ctx) {
		return nil
	}
	fresh, err := p.readLive(ctx, p.world)
	if err != nil {
		return err
	}
	if p.stamp.covers(fresh.stamp) {
		if p.cached {
			p.lastLive = nil // The cache has caught up already.
		}
		return nil
	}
	if fresh.resource.GetGeneration() != p.resource.GetGeneration() || !maps.Equal(fresh.resource.GetAnnotations(), p.resource.GetAnnotations()) {
		return errStale
	}
	// The spec is the same, and ours has the policies laid over it.
	fresh.resource = p.resource
	p.world = fresh
	if err := p.interpret(); err != nil {
		return err
	}
	if p.state.Recreating != nil {
		return errStale
	}
	if len(p.wanted) > 0 {
		// A node may have started on a newer version this very moment.
		if len(p.contradictions()) > 0 {
			return errStale
		}
		p.want()
	}
	if err := p.judgeDisks(ctx); err != nil {
		return err
	}
	p.describe(ctx)
	if p.snapshot.View != nil && !p.scope.Shards && plan.NeedsShards(&p.snapshot) {
		return errStale
	}
	if p.decide(ctx); p.sight < sightFor(&p.snapshot, p.decision) {
		p.following = 0
		return errStale
	}
	return nil
}

// onlyRejoins is the short way to confirm the commonest decision: that the records of nodes which are back
// may be cleared. It asks only whether those Pods have begun to stop.
func (p *pass) onlyRejoins(ctx context.Context) bool {
	nodes := p.nodesByName()
	var rejoined []string
	for _, action := range p.decision.Actions {
		if cleared, ok := action.(plan.ClearRecord); ok && nodes[cleared.Node] != nil {
			rejoined = append(rejoined, cleared.Node)
		} else if plan.Destructive(action) {
			return false
		}
	}
	return inParallel(rejoined, func(name string) error {
		pod := caches.Name("Pod")
		err := p.live.Get(ctx, client.ObjectKey{Namespace: p.key.Namespace, Name: name}, pod)
		if err == nil && (pod.GetDeletionTimestamp() != nil || string(pod.GetUID()) != nodes[name].UID) {
			return errStale
		}
		return err
	}) == nil
}
