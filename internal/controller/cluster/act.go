package cluster

import (
	"context"
	"fmt"
	"reflect"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/windlass-operator/windlass/internal/engine"
	"github.com/windlass-operator/windlass/internal/plan"
)

// viewLifetime is how long a read of the engine may justify stopping a Pod. The actions before that one
// are mostly quick, but a flush is not.
const viewLifetime = 20 * time.Second

// act performs the decision's actions in order, batch by batch, and stops after the first batch with a failure.
func (p *pass) act(ctx context.Context) error {
	if len(p.decision.Actions) == 0 {
		return nil
	}
	if p.renderer != nil && p.disrupting() {
		p.note(p.writeDisruptionBudget(ctx))
	}
	for actions := p.decision.Actions; len(actions) > 0; {
		batch := actions[:together(actions)]
		actions = actions[len(batch):]
		p.recheckIn(p.pauseAfter(batch[0]))
		if plan.Destructive(batch[0]) && time.Since(p.readAt) > viewLifetime || p.Standby() != "" {
			return nil
		}
		// Whether or not Kubernetes confirms a write, it may have been made.
		for _, action := range batch {
			switch a := action.(type) {
			case plan.RestartPod:
				p.unseen[types.UID(a.UID)] = func(pod *corev1.Pod) bool { return pod.DeletionTimestamp == nil }
			case plan.DeleteClaim:
				p.wrote = true
			}
		}
		if err := p.carryOut(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

// together counts the actions at the front that can be sent at once. The planner has found each restart of
// a wave safe beside all the others, and the wave is as slow as its last. Each record is another node's, and
// a master publishes those that arrive together in one cluster state.
func together(actions []plan.Action) int {
	n := 1
	switch actions[0].(type) {
	case plan.RestartPod, plan.PutRecord, plan.ClearRecord:
		for n < min(len(actions), requestsAtOnce) && reflect.TypeOf(actions[n]) == reflect.TypeOf(actions[0]) {
			n++
		}
	}
	return n
}

// pauseAfter lets a Pod's own event bring the next pass, which can then trust the cache.
func (p *pass) pauseAfter(action plan.Action) time.Duration {
	const eventDue = 250 * time.Millisecond
	switch a := action.(type) {
	case plan.RestartPod:
		return eventDue
	case plan.ClearRecord:
		// It was the record that kept the Pod from being Ready.
		if node := p.nodesByName()[a.Node]; node != nil && !node.Ready {
			return eventDue
		}
	}
	return time.Nanosecond
}

// carryOut takes actions of one kind.
func (p *pass) carryOut(ctx context.Context, batch []plan.Action) error {
	all := func(perform func(context.Context, plan.Action) error) error {
		return inParallel(batch, func(action plan.Action) error {
			log.FromContext(ctx).Info("Acting", "action", action.String())
			err := perform(ctx, action)
			if reason := eventReason(action); err == nil && reason != "" {
				p.events.Emit(p.resource, corev1.EventTypeNormal, reason, action.String())
			}
			return err
		})
	}
	switch batch[0].(type) {
	case plan.PutRecord, plan.ClearRecord, plan.ChangeSettings, plan.ExcludeVotes, plan.ClearVotes, plan.Flush:
		// Whether or not the engine confirms it, the change may have been made.
		p.seen.StateID = ""
		return p.waiting(func() error { return all(p.instruct) })
	}
	return all(p.perform)
}

func (p *pass) perform(ctx context.Context, action plan.Action) error {
	switch a := action.(type) {
	case plan.CreateSet:
		return p.createSet(ctx, a)
	case plan.WriteTemplate:
		return p.writeTemplate(ctx, a)
	case plan.ScaleSet:
		return p.scaleSet(ctx, a)
	case plan.DeleteSet:
		return p.deleteSet(ctx, a)
	case plan.MarkClaim:
		return p.markClaim(ctx, a)
	case plan.DeleteClaim:
		return p.deleteExactly(ctx, &corev1.PersistentVolumeClaim{ObjectMeta: p.named(a.Claim)}, a.UID)
	case plan.GrantEviction:
		return p.grantEviction(ctx, a)
	case plan.RestartPod:
		return p.deleteExactly(ctx, &corev1.Pod{ObjectMeta: p.named(a.Pod)}, a.UID)
	}
	return fmt.Errorf("unknown action %T", action)
}

func (p *pass) instruct(ctx context.Context, action plan.Action) error {
	if err := send(ctx, p.engineClient, action); err != nil {
		return fmt.Errorf("%s: %w", action, err)
	}
	return nil
}

func send(ctx context.Context, e *engine.Client, action plan.Action) error {
	switch a := action.(type) {
	case plan.PutRecord:
		return e.PutRecord(ctx, a.NodeID, a.Type, a.AllocationDelay)
	case plan.ClearRecord:
		return e.ClearRecord(ctx, a.NodeID)
	case plan.ChangeSettings:
		return e.ChangeSettings(ctx, a.Transient, a.Persistent)
	case plan.ExcludeVotes:
		return e.ExcludeVotes(ctx, a.Nodes)
	case plan.ClearVotes:
		if err := e.ClearVotes(ctx); err != nil || len(a.Keep) == 0 {
			return err
		}
		return e.ExcludeVotes(ctx, a.Keep)
	case plan.Flush:
		if err := e.Flush(ctx, a.Synced); err != nil {
			log.FromContext(ctx).Info("The flush failed, so recoveries may take longer", "error", err.Error())
		}
		return nil
	}
	return fmt.Errorf("unknown action %T", action)
}

func (p *pass) named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: p.key.Namespace, Name: name}
}

// deleteExactly takes an object that is gone, or is another by now, as a reason to look again.
func (p *pass) deleteExactly(ctx context.Context, obj client.Object, uid string) error {
	err := p.client.Delete(ctx, obj, client.Preconditions{UID: new(types.UID(uid))})
	if apierrors.IsNotFound(err) {
		return errStale
	}
	return err
}
