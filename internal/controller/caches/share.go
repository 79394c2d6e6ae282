package caches

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// sharer makes the objects of a cache share those parts that are equal, which is most of a Pod. No content
// changes, and nobody may write to a cached object anyway.
type sharer struct {
	mu                         sync.Mutex
	labels, annotations, files recent[map[string]string]
	keys                       keys
	owners                     recent[[]metav1.OwnerReference]
	words                      recent[[]string]
	env                        recent[[]corev1.EnvVar]
	mounts                     recent[[]corev1.VolumeMount]
	resources                  recent[corev1.ResourceRequirements]
	probes                     recent[*corev1.Probe]
	hooks                      recent[*corev1.Lifecycle]
	security                   recent[*corev1.SecurityContext]
}

// compact is a cache's transform. It drops the managed fields too.
func (s *sharer) compact(obj any) (any, error) {
	meta, isObject := obj.(metav1.Object)
	if !isObject {
		return obj, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	meta.SetManagedFields(nil)
	meta.SetLabels(s.texts(&s.labels, meta.GetLabels()))
	meta.SetAnnotations(s.texts(&s.annotations, meta.GetAnnotations()))
	meta.SetOwnerReferences(s.owners.share(meta.GetOwnerReferences(), same))
	switch obj := obj.(type) {
	case *corev1.Pod:
		s.pod(&obj.Spec)
	case *appsv1.StatefulSet:
		s.pod(&obj.Spec.Template.Spec)
	case *corev1.ConfigMap:
		obj.Data = s.texts(&s.files, obj.Data)
	}
	return obj, nil
}

// texts shares a map, or else its keys. A label's key is mostly longer than its value, and the same in every cluster.
func (s *sharer) texts(among *recent[map[string]string], m map[string]string) map[string]string {
	if len(m) > 0 && among.find(m, sameTexts) < 0 {
		rekeyed := make(map[string]string, len(m))
		for key, value := range m {
			rekeyed[s.keys.share(key)] = value
		}
		m = rekeyed
	}
	return among.share(m, sameTexts)
}

func (s *sharer) pod(pod *corev1.PodSpec) {
	// Decoding leaves spare capacity.
	pod.Volumes, pod.InitContainers = slices.Clone(pod.Volumes), slices.Clone(pod.InitContainers)
	for _, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
		for i := range containers {
			c := &containers[i]
			c.Command, c.Env, c.VolumeMounts = s.words.share(c.Command, same), s.env.share(c.Env, same), s.mounts.share(c.VolumeMounts, same)
			c.Resources, c.SecurityContext = s.resources.share(c.Resources, same), s.security.share(c.SecurityContext, same)
			c.ReadinessProbe, c.Lifecycle = s.probes.share(c.ReadinessProbe, same), s.hooks.share(c.Lifecycle, same)
		}
	}
}

func same[T any](a, b T) bool { return reflect.DeepEqual(a, b) }

func sameTexts(a, b map[string]string) bool { return (a == nil) == (b == nil) && maps.Equal(a, b) }

// remembered bounds both the search and what outlives its objects. A set's Pods mostly arrive together, and
// what all clusters have in common is always recent.
const remembered = 16

// recent holds the last distinct values, the latest first.
type recent[T any] []T

func (r *recent[T]) find(value T, equal func(a, b T) bool) int {
	return slices.IndexFunc(*r, func(known T) bool { return equal(known, value) })
}

func (r *recent[T]) share(value T, equal func(a, b T) bool) T {
	if at := r.find(value, equal); at >= 0 {
		value = (*r)[at]
		*r = slices.Delete(*r, at, at+1)
	}
	*r = slices.Insert((*r)[:min(len(*r), remembered-1)], 0, value)
	return value
}

// maxKeys lies well above the keys that a fleet has in common.
const maxKeys = 1024

// keys holds one copy of each string. It starts again when it is full.
type keys map[string]string

func (k *keys) share(key string) string {
	if known, found := (*k)[key]; found {
		return known
	}
	if *k == nil || len(*k) == maxKeys {
		*k = keys{}
	}
	(*k)[key] = key
	return key
}
