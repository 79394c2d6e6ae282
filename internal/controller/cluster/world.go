package cluster

import (
	"context"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	esv1 "github.com/windlass-operator/windlass/api/elasticsearch/v1"
	"github.com/windlass-operator/windlass/internal/controller/children"
	"github.com/windlass-operator/windlass/internal/controller/report"
	"github.com/windlass-operator/windlass/internal/describe"
	"github.com/windlass-operator/windlass/internal/naming"
	"github.com/windlass-operator/windlass/internal/plan"
)

var errStale = fmt.Errorf("the cluster changed during the pass: %w", children.ErrStale)

// world is one cluster's objects in Kubernetes. They may be the cache's own: copy before changing.
type world struct {
	resource esv1.Cluster
	sets     []appsv1.StatefulSet
	pods     []corev1.Pod
	claims   []corev1.PersistentVolumeClaim
	// record holds the state. It is empty if there is none yet.
	record *corev1.ConfigMap
	stamp  stamp
	cached bool

	nodes   []plan.Pod
	volumes []plan.Claim
	// stored is the state as the record has it, and state is that with all other evidence merged in.
	stored, state state
}

// observe reads from the cache, unless the cache has yet to catch up with our own writes or with an
// earlier live read. Going back in time could undo a decision, and the next live read redo it, without end.
func (p *pass) observe(ctx context.Context) error {
	seen, err := p.readCache(ctx)
	if err != nil {
		return err
	}
	behind := func(pod corev1.Pod) bool { return p.unseen[pod.UID] != nil && p.unseen[pod.UID](&pod) }
	if p.wrote || len(p.unseen) > 0 && slices.ContainsFunc(seen.pods, behind) || p.lastLive != nil && !seen.stamp.covers(*p.lastLive) {
		if seen, err = p.readLive(ctx, seen); err != nil {
			return err
		}
	} else {
		p.lastLive = nil
	}
	p.world, p.unseen = seen, map[types.UID]func(*corev1.Pod) bool{}
	p.children = &children.Writer{Client: children.WhileOwnerExists(p.client, p.live, p.resource), Live: p.live, Metadata: p.names, Owner: p.resource}
	return p.interpret()
}

func (w *world) set(name naming.Set) *appsv1.StatefulSet { return describe.FindSet(w.sets, name) }

// interpret puts the objects into the planner's terms. It fails if they are not this resource's to manage.
func (p *pass) interpret() error {
	for i := range p.sets {
		set := &p.sets[i]
		if _, err := p.children.Own(&appsv1.StatefulSet{ObjectMeta: set.ObjectMeta}); err != nil {
			return err
		}
		if set.DeletionTimestamp != nil {
			return &report.Obstacle{Reason: plan.Syncing, Message: "StatefulSet " + set.Name + " is being deleted", Passing: true}
		}
	}
	now := time.Now()
	for i := range p.pods {
		node, err := describe.Pod(&p.pods[i], p.sets, now)
		if err != nil {
			return err
		}
		p.nodes = append(p.nodes, node)
	}
	p.volumes = describe.Claims(p.resource, p.claims, p.nodes)
	return p.recall()
}
