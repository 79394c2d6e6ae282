package describe

import (
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/windlass-operator/windlass/internal/naming"
)

const defaultClassAnnotation = "storageclass.kubernetes.io/is-default-class"

// Shape is the part of a claim template that can change. A nil Class is the default one.
type Shape struct {
	Size  resource.Quantity `json:"size"`
	Class *string           `json:"class,omitempty"`
}

// ShapeOf reads a claim or a claim template.
func ShapeOf(claim *corev1.PersistentVolumeClaim) Shape {
	return Shape{*claim.Spec.Resources.Requests.Storage(), claim.Spec.StorageClassName}
}

// Is reports whether two shapes ask for the same.
func (s Shape) Is(other Shape) bool {
	return s.Size.Cmp(other.Size) == 0 && ptr.Equal(s.Class, other.Class)
}

func (s Shape) String() string {
	text, _ := json.Marshal(s) // a quantity and a string cannot fail
	return string(text)
}

// Classes is what is known of the StorageClasses.
type Classes struct {
	// Hidden means that the operator may not read them.
	Hidden    bool
	Expands   map[string]bool
	ByDefault string
}

// ClassesOf sums up a list of the StorageClasses, or the error with which it was refused.
func ClassesOf(list []storagev1.StorageClass, err error) (*Classes, error) {
	if err != nil && !apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("read the storage classes: %w", err)
	}
	classes := &Classes{Hidden: err != nil, Expands: map[string]bool{}}
	var newest *storagev1.StorageClass
	for i := range list {
		class := &list[i]
		classes.Expands[class.Name] = ptr.Deref(class.AllowVolumeExpansion, false)
		// Of several defaults, Kubernetes takes the newest.
		if class.Annotations[defaultClassAnnotation] == "true" && (newest == nil || newest.CreationTimestamp.Before(&class.CreationTimestamp)) {
			newest, classes.ByDefault = class, class.Name
		}
	}
	return classes, nil
}

// Verdict is what a claim needs.
type Verdict struct {
	// Size is what its template asks for.
	Size resource.Quantity
	Grow bool
	// Undecided means that it cannot be told yet.
	Undecided       bool
	Unfit, Obstacle string
	Shrunk          int64
	// Host is the cordoned host that its volume is tied to.
	Host string
}

// Judge replaces a claim only for a respect in which its template has changed. One that merely differs, because
// someone grew it by hand or restored it into another class, is left alone.
func Judge(claim *corev1.PersistentVolumeClaim, want Shape, read func() (*Classes, error)) (v Verdict, err error) {
	var madeFor Shape
	if json.Unmarshal([]byte(claim.Annotations[naming.MadeForAnnotation]), &madeFor) != nil {
		madeFor = want
	}
	has, capacity := ShapeOf(claim), claim.Status.Capacity.Storage()
	v.Size = want.Size
	small := has.Size.Cmp(want.Size) < 0 && capacity.Cmp(want.Size) < 0
	large := has.Size.Cmp(want.Size) > 0 && madeFor.Size.Cmp(want.Size) > 0
	if large && !capacity.IsZero() && capacity.Cmp(want.Size) <= 0 {
		// It never got the size that is now taken back, as after a typo that the provider refused.
		large, small = false, capacity.Cmp(want.Size) < 0
	}
	moved := !ptr.Equal(madeFor.Class, want.Class)
	if !small && !large && !moved {
		return v, nil
	}
	known, err := read()
	if err != nil {
		return v, err
	}

	class, wanted := ptr.Deref(has.Class, ""), ptr.Deref(want.Class, known.ByDefault)
	asked := madeFor.Size.Cmp(want.Size) < 0
	switch {
	// With no default class to be seen, a template that names none says nothing against the claim's.
	case moved && class != wanted && (want.Class != nil || wanted != ""):
		v.Unfit = fmt.Sprintf("storage class %q -> %q", class, wanted)
	case large:
		v.Unfit = fmt.Sprintf("size %s -> %s", &has.Size, &want.Size)
	case !small:
	case claim.Status.Phase != corev1.ClaimBound:
		// Only a bound claim can grow.
		v.Undecided = true
	case known.Expands[class] || known.Hidden && asked:
		v.Grow = true
	case asked:
		v.Unfit = fmt.Sprintf("size %s -> %s, and storage class %q cannot expand", &has.Size, &want.Size, class)
	}
	if v.Unfit == "" {
		return v, nil
	}
	if _, exists := known.Expands[wanted]; !exists && wanted != "" && wanted != class && !known.Hidden {
		v.Obstacle = fmt.Sprintf("there is no storage class %q; create it, or revert the change", wanted)
	}
	if has.Size.Cmp(want.Size) > 0 {
		v.Shrunk = want.Size.Value()
	}
	return v, nil
}
