package cluster

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// stamp says how recent one read of a cluster's objects is.
type stamp struct {
	// resource leaves out the status, which no decision reads.
	resource string
	versions map[types.UID]string
}

func stampOf(w *world) stamp {
	all := slices.Concat(versionsOf(w.sets), versionsOf(w.pods), versionsOf(w.claims))
	if w.record.UID != "" {
		all = append(all, version{w.record.UID, w.record.ResourceVersion})
	}
	s := stamp{resource: fmt.Sprint(w.resource.GetGeneration(), w.resource.GetAnnotations()), versions: make(map[types.UID]string, len(all))}
	for _, v := range all {
		s.versions[v.uid] = v.resourceVersion
	}
	return s
}

// version identifies one state of one object.
type version struct {
	uid             types.UID
	resourceVersion string
}

type object[T any] interface {
	*T
	client.Object
}

func versionsOf[T any, P object[T]](items []T) []version {
	versions := make([]version, len(items))
	for i := range items {
		item := P(&items[i])
		versions[i] = version{item.GetUID(), item.GetResourceVersion()}
	}
	return versions
}

// covers reports whether s has the same objects as other, and none of them older.
func (s stamp) covers(other stamp) bool {
	if s.resource != other.resource || len(s.versions) != len(other.versions) {
		return false
	}
	for uid, theirs := range other.versions {
		if order, err := resourceversion.CompareResourceVersion(s.versions[uid], theirs); err != nil || order < 0 {
			return false
		}
	}
	return true
}
