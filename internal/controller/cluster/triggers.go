package cluster

import (
	"context"
	"maps"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	esv1 "github.com/windlass-operator/windlass/api/elasticsearch/v1"
	"github.com/windlass-operator/windlass/internal/controller/caches"
	"github.com/windlass-operator/windlass/internal/describe"
	"github.com/windlass-operator/windlass/internal/eviction"
)

// urgency is how long a change may wait for its pass.
type urgency time.Duration

const (
	never  urgency = -1
	atOnce urgency = 0
	// soon is for the steps that come in a run as a Pod is replaced, and that no node waits on. They share a pass.
	soon = urgency(200 * time.Millisecond)
)

type requests = workqueue.TypedRateLimitingInterface[reconcile.Request]

// childEvents wakes the cluster that an object belongs to.
var childEvents = handler.Funcs{
	CreateFunc: func(_ context.Context, e event.CreateEvent, q requests) { enqueue(q, e.Object, cameOrWent(e.Object)) },
	DeleteFunc: func(_ context.Context, e event.DeleteEvent, q requests) { enqueue(q, e.Object, cameOrWent(e.Object)) },
	UpdateFunc: func(_ context.Context, e event.UpdateEvent, q requests) {
		if caches.ClusterOf(e.ObjectOld) != caches.ClusterOf(e.ObjectNew) {
			enqueue(q, e.ObjectOld, atOnce)
		}
		enqueue(q, e.ObjectNew, childChanged(e.ObjectOld, e.ObjectNew))
	},
}

func enqueue(q requests, child client.Object, u urgency) {
	if u != never {
		q.AddAfter(reconcile.Request{NamespacedName: client.ObjectKey{Namespace: child.GetNamespace(), Name: caches.ClusterOf(child)}}, time.Duration(u))
	}
}

// afterTheStart passes over the objects that were there at the start, which each cluster's first pass reads anyway.
var afterTheStart predicate.Predicate = predicate.Funcs{CreateFunc: func(e event.CreateEvent) bool { return !e.IsInInitialList }}

// resourceChanged passes over our own status writes.
func resourceChanged(e event.UpdateEvent) bool {
	was, is := e.ObjectOld, e.ObjectNew.(esv1.Cluster)
	return was.GetUID() != is.GetUID() || is.ClusterStatus().ObservedGeneration != is.GetGeneration() ||
		!maps.Equal(was.GetAnnotations(), is.GetAnnotations()) || !maps.Equal(was.GetLabels(), is.GetLabels())
}

// cameOrWent does not hurry for a Pod that has no host yet, or whose stop was known.
func cameOrWent(child client.Object) urgency {
	if pod, is := child.(*corev1.Pod); is && (pod.Spec.NodeName == "" || pod.DeletionTimestamp != nil) {
		return soon
	}
	return atOnce
}

// childChanged passes over the counters that follow each Pod event.
func childChanged(old, changed client.Object) urgency {
	matters := true
	switch is := changed.(type) {
	case *appsv1.StatefulSet:
		was := old.(*appsv1.StatefulSet)
		matters = specOrMetadataChanged(was, is) || was.Status.ObservedGeneration != is.Status.ObservedGeneration ||
			was.Status.UpdateRevision != is.Status.UpdateRevision
	case *policyv1.PodDisruptionBudget:
		matters = specOrMetadataChanged(old, is)
	case *corev1.Pod:
		return podChanged(old.(*corev1.Pod), is)
	}
	if matters {
		return atOnce
	}
	return never
}

// podChanged passes over the steps of a node's start and stop that no pass would notice.
func podChanged(was, is *corev1.Pod) urgency {
	now := time.Now()
	before, errBefore := describe.Pod(was, nil, now)
	after, errAfter := describe.Pod(is, nil, now)
	annotated := !maps.Equal(was.Annotations, is.Annotations)
	switch {
	case errBefore != nil || errAfter != nil || was.UID != is.UID || annotated && eviction.Marked(is) || caches.ClusterOf(was) != caches.ClusterOf(is):
		return atOnce
	case was.DeletionTimestamp != nil && !annotated && before.Started == after.Started:
		return never
	case before.Ready != after.Ready || was.DeletionTimestamp == nil && is.DeletionTimestamp != nil || was.Spec.NodeName != is.Spec.NodeName || !maps.Equal(was.Labels, is.Labels):
		// A Pod that has a host may be waiting for that host's labels.
		return atOnce
	case !sameMeaning.DeepEqual(before, after) || specOrMetadataChanged(was, is) || was.Status.PodIP != is.Status.PodIP || was.Status.Phase != is.Status.Phase:
		return soon
	}
	return never
}

func specOrMetadataChanged(was, is client.Object) bool {
	return was.GetUID() != is.GetUID() || was.GetGeneration() != is.GetGeneration() ||
		!maps.Equal(was.GetAnnotations(), is.GetAnnotations()) || !maps.Equal(was.GetLabels(), is.GetLabels()) ||
		!slices.EqualFunc(was.GetOwnerReferences(), is.GetOwnerReferences(), func(a, b metav1.OwnerReference) bool {
			return a.UID == b.UID && a.APIVersion == b.APIVersion
		})
}
