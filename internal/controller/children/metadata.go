package children

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/api"
	"github.com/windlass-operator/windlass/internal/naming"
)

const (
	// These two list the keys that we set, so that one which leaves the spec can be told from a third party's.
	ownLabelsAnnotation      = "windlass.dev/own-labels"
	ownAnnotationsAnnotation = "windlass.dev/own-annotations"
	// keptForLabel holds the kind of resource that may take back a child with no owner.
	keptForLabel = "windlass.dev/kept-for"
	// ECKHashLabel is how ECK decides that an object needs no update. It must not outlast the spec it digests.
	ECKHashLabel = "common.k8s.elastic.co/template-hash"
)

// Own makes the resource the controller of obj, in memory. A reference with the resource's UID is
// rewritten in place, whatever its apiVersion. An object with no controller is adopted if it has the
// resource's label. Any other gives a *ForeignError and is not changed.
func (w *Writer) Own(obj client.Object) (changed bool, err error) {
	foreign := &ForeignError{Kind: kindOf(obj), Name: obj.GetName()}
	labels := obj.GetLabels()
	switch controller := metav1.GetControllerOfNoCopy(obj); {
	case controller != nil && controller.UID != w.Owner.GetUID():
		foreign.OwnerKind, foreign.OwnerName = controller.Kind, controller.Name
		return false, foreign
	case slices.ContainsFunc(obj.GetOwnerReferences(), w.isOwner):
	case labels[w.Family().NameLabel()] != w.Owner.GetName():
		return false, foreign
	case labels[keptForLabel] != "" && labels[keptForLabel] != w.OwnerKind().Kind:
		foreign.OwnerKind, foreign.OwnerName = labels[keptForLabel], w.Owner.GetName()
		return false, foreign
	}
	return w.setOwner(obj), nil
}

func (w *Writer) isOwner(ref metav1.OwnerReference) bool { return ref.UID == w.Owner.GetUID() }

func (w *Writer) setOwner(obj client.Object) (changed bool) {
	before := obj.GetOwnerReferences()
	refs := slices.DeleteFunc(slices.Clone(before), w.isOwner)
	if !w.outlive {
		at := slices.IndexFunc(before, w.isOwner)
		if at < 0 {
			at = len(refs)
		}
		refs = slices.Insert(refs, at, w.OwnerReferences()...)
	}
	obj.SetOwnerReferences(refs)
	return !reflect.DeepEqual(before, refs)
}

// OwnerKind is the owner's kind, at its stored version.
func (w *Writer) OwnerKind() schema.GroupVersionKind { return api.StoredAs(api.KindOf(w.Owner)) }

// Family is how the owner's children are named and labelled.
func (w *Writer) Family() naming.Family { return ptr.Deref(w.Product, naming.Clusters) }

// OwnerReferences makes the owner the controller of an object that is not written through the Writer.
func (w *Writer) OwnerReferences() []metav1.OwnerReference {
	return []metav1.OwnerReference{*metav1.NewControllerRef(w.Owner, w.OwnerKind())}
}

func (w *Writer) identity() map[string]string { return w.Family().Labels(w.Owner.GetName()) }

// mergeMetadata gives obj the labels and annotations that we want, drops those that we once set and
// no longer want, and leaves the rest.
func (w *Writer) mergeMetadata(obj, desired client.Object) {
	labels := Merged(w.Labels, desired.GetLabels(), w.identity())
	if w.outlive {
		labels[keptForLabel] = w.OwnerKind().Kind
	}
	annotations := Merged(w.Annotations, desired.GetAnnotations())
	record := map[string]string{ownLabelsAnnotation: keyList(labels), ownAnnotationsAnnotation: keyList(annotations)}
	maps.DeleteFunc(record, func(_, keys string) bool { return keys == "" })

	before := obj.GetAnnotations()
	obj.SetLabels(Merged(without(obj.GetLabels(), before[ownLabelsAnnotation]), labels))
	obj.SetAnnotations(Merged(without(before, before[ownAnnotationsAnnotation]+","+ownAnnotationsAnnotation), annotations, record))
}

// Merged returns a new map in which later maps win.
func Merged(layers ...map[string]string) map[string]string {
	all := map[string]string{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	return all
}

func without(m map[string]string, keys string) map[string]string {
	m = maps.Clone(m)
	for key := range strings.SplitSeq(keys, ",") {
		delete(m, key)
	}
	return m
}

func keyList(m map[string]string) string { return strings.Join(slices.Sorted(maps.Keys(m)), ",") }
