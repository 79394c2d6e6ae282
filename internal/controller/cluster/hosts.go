package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/internal/controller/caches"
	"github.com/windlass-operator/windlass/internal/controller/report"
	"github.com/windlass-operator/windlass/internal/describe"
	"github.com/windlass-operator/windlass/internal/render"
)

func (p *pass) hostLabels(ctx context.Context, name string) (map[string]string, error) {
	host := caches.Name("Node")
	if err := p.live.Get(ctx, client.ObjectKey{Name: name}, host); err != nil {
		return nil, fmt.Errorf("read the labels of host %s: %w", name, err)
	}
	return host.GetLabels(), nil
}

// copyHostLabels gives scheduled Pods the annotations that their init container waits for. While the spec
// is unusable, the list that the Pods themselves were given stands in for it.
func (p *pass) copyHostLabels(ctx context.Context) error {
	var scripts corev1.ConfigMap
	if _, err := p.children.Get(ctx, p.name.Scripts(), &scripts, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	keys := strings.Fields(scripts.Data[render.HostLabelsKey])
	if p.renderer != nil && len(p.invalid) == 0 {
		keys = p.renderer.HostLabels()
	}
	var waiting []*corev1.Pod
	for i := range p.pods {
		pod := &p.pods[i]
		lacks := func(key string) bool { return !metav1.HasAnnotation(pod.ObjectMeta, key) }
		if pod.Spec.NodeName != "" && !p.nodes[i].Terminating && !p.nodes[i].Started && slices.ContainsFunc(keys, lacks) {
			waiting = append(waiting, pod)
		}
	}
	var mu sync.Mutex
	return inParallel(waiting, func(pod *corev1.Pod) error {
		sent, err := p.annotateFromHost(ctx, pod, keys)
		mu.Lock()
		defer mu.Unlock()
		if seen := pod.ResourceVersion; sent {
			p.unseen[pod.UID] = func(cached *corev1.Pod) bool { return cached.ResourceVersion == seen }
		}
		return err
	})
}

func (p *pass) annotateFromHost(ctx context.Context, pod *corev1.Pod, keys []string) (sent bool, err error) {
	labels, err := p.hostLabels(ctx, pod.Spec.NodeName)
	if err != nil {
		return false, err
	}
	head := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, ObjectMeta: pod.ObjectMeta}
	next := head.DeepCopy()
	for _, key := range keys {
		switch value, labelled := labels[key]; {
		case metav1.HasAnnotation(pod.ObjectMeta, key):
		case labelled:
			metav1.SetMetaDataAnnotation(&next.ObjectMeta, key, value)
		default:
			return false, &report.Obstacle{Reason: reasonHostLabelMissing, Message: fmt.Sprintf(
				"%s cannot start until its host %s has the label %s", pod.Name, pod.Spec.NodeName, key)}
		}
	}
	return true, client.IgnoreNotFound(p.patch(ctx, head, next))
}

// zoneOf is the zone of a Pod's host, for nodes that do not state their own.
func (p *pass) zoneOf(ctx context.Context, pod *corev1.Pod) string {
	const key = corev1.LabelTopologyZone
	host := pod.Spec.NodeName
	if zone := describe.Zone(pod); zone != "" || host == "" {
		return zone
	}
	zone, known := p.hostZones[host]
	if !known {
		labels, err := p.hostLabels(ctx, host)
		p.note(client.IgnoreNotFound(err))
		if zone = labels[key]; zone != "" {
			p.hostZones[host] = zone
		}
	}
	return zone
}
