package cluster

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/internal/controller/children"
	"github.com/windlass-operator/windlass/internal/describe"
	"github.com/windlass-operator/windlass/internal/naming"
	"github.com/windlass-operator/windlass/internal/render"
)

// remountAfter is how long a kubelet is given to grow a file system that is in use. It looks about once a minute.
const remountAfter = 3 * time.Minute

// tendDisks takes the spec's claim templates to the StatefulSets, and from there to the claims as far as
// that can be done in place. The rest is the planner's.
func (p *pass) tendDisks(ctx context.Context) error {
	active := len(p.wanted) > 0 && !p.paused()
	for _, wanted := range p.wanted {
		if set := p.set(wanted.Name); set != nil && active {
			if claims, changed := p.nextClaims(set, wanted); changed {
				if err := p.beginRecreation(ctx, set, claims); err != nil {
					return err
				}
			}
		}
	}
	if err := p.judgeDisks(ctx); err != nil || !active {
		return err
	}
	for i := range p.claims {
		p.note(p.adjustClaim(ctx, i))
	}
	return nil
}

// nextClaims is the claim templates that a StatefulSet should have.
func (p *pass) nextClaims(set *appsv1.StatefulSet, wanted *describe.WantedSet) (claims []corev1.PersistentVolumeClaim, changed bool) {
	claims = wanted.Claims
	// An admission policy may alter what is asked for, and would do so again.
	if set.Annotations[naming.ClaimsAnnotation] == render.Digest(claims) {
		return claims, false
	}
	for i := range claims {
		is := &claims[i]
		// Validation has compared the names.
		was := &set.Spec.VolumeClaimTemplates[slices.IndexFunc(set.Spec.VolumeClaimTemplates, func(was corev1.PersistentVolumeClaim) bool { return was.Name == is.Name })]
		changed = changed || !describe.ShapeOf(was).Is(describe.ShapeOf(is)) || !maps.Equal(was.Labels, is.Labels) || !maps.Equal(was.Annotations, is.Annotations)
	}
	return claims, changed
}

// currentTemplate is the template that a claim's successor would be made from. It is nil unless the spec
// keeps the claim's node and the StatefulSet is as the spec asks.
func (p *pass) currentTemplate(i int) *corev1.PersistentVolumeClaim {
	volume := &p.volumes[i]
	set, wanted := p.set(volume.Set), p.wantedSet(volume.Set)
	if set == nil || wanted == nil || volume.Ordinal >= wanted.Count || volume.Terminating {
		return nil
	}
	is, asked := describe.TemplateOf(&p.claims[i], set.Spec.VolumeClaimTemplates), describe.TemplateOf(&p.claims[i], wanted.Claims)
	if is == nil || asked == nil || !describe.ShapeOf(is).Is(describe.ShapeOf(asked)) {
		return nil
	}
	return is
}

// judgeDisks finds the claims that must grow or be replaced. If it fails nothing is decided, since a
// replacement under way would be taken for reverted.
func (p *pass) judgeDisks(ctx context.Context) error {
	p.disks = make(map[string]describe.Verdict, len(p.claims))
	cordoned, err := p.cordonedHosts(ctx)
	if err != nil {
		return err
	}
	for i := range p.claims {
		claim, template := &p.claims[i], p.currentTemplate(i)
		if template == nil {
			continue
		}
		v, err := describe.Judge(claim, describe.ShapeOf(template), func() (*describe.Classes, error) { return p.storageClasses(ctx) })
		if err != nil {
			return err
		}
		if v.Host, err = p.pinnedTo(ctx, claim, cordoned); err != nil {
			return err
		}
		if v.Shrunk != 0 {
			if data, _ := render.DataClaim(p.set(p.volumes[i].Set)); data != template.Name {
				v.Shrunk = 0
			}
		}
		p.disks[string(claim.UID)] = v
	}
	return nil
}

// storageClasses is read at most once a pass, and only while a claim differs from its template.
func (p *pass) storageClasses(ctx context.Context) (_ *describe.Classes, err error) {
	if p.classes == nil {
		var list storagev1.StorageClassList
		err = p.live.List(ctx, &list)
		p.classes, err = describe.ClassesOf(list.Items, err)
	}
	return p.classes, err
}

// adjustClaim gives a claim its template's labels and, if it can grow, its size.
func (p *pass) adjustClaim(ctx context.Context, i int) error {
	seen := &p.claims[i]
	v, judged := p.disks[string(seen.UID)]
	if !judged {
		return nil
	}
	set := p.set(p.volumes[i].Set)
	template := describe.TemplateOf(seen, set.Spec.VolumeClaimTemplates)
	labels := children.Merged(seen.Labels, template.Labels, set.Spec.Selector.MatchLabels)
	settled := metav1.HasAnnotation(seen.ObjectMeta, naming.MadeForAnnotation) && v.Unfit == "" && !v.Undecided
	if !v.Grow && !settled && maps.Equal(seen.Labels, labels) {
		return nil
	}
	next := seen.DeepCopy()
	if next.Labels = labels; v.Grow {
		next.Spec.Resources.Requests[corev1.ResourceStorage] = describe.ShapeOf(template).Size
	}
	if settled {
		delete(next.Annotations, naming.MadeForAnnotation)
	}
	if err := p.patchMetadata(ctx, seen, next); err != nil {
		return client.IgnoreNotFound(fmt.Errorf("update claim %s: %w", seen.Name, err))
	}
	if p.claims[i] = *next; v.Grow {
		p.events.Emit(p.resource, corev1.EventTypeNormal, "Growing", fmt.Sprintf("grow claim %s to %s", seen.Name, next.Spec.Resources.Requests.Storage()))
	}
	return nil
}

// describeDisks adds the verdicts, and the progress of growth, to the planner's claims and Pods.
func (p *pass) describeDisks() {
	nodes := p.nodesByName()
	for i := range p.claims {
		claim, volume := &p.claims[i], &p.volumes[i]
		v, judged := p.disks[volume.UID]
		volume.Unfit, volume.Obstacle, volume.Shrunk, volume.Pinned = v.Unfit, v.Obstacle, v.Shrunk, v.Host != ""
		if volume.Pinned {
			volume.Unfit = "its volume is on the cordoned host " + v.Host
		}
		node := nodes[volume.Set.Pod(volume.Ordinal)]
		if !judged || node == nil || volume.Unfit != "" {
			continue
		}
		capacity := claim.Status.Capacity.Storage()
		// A request cannot be taken back, but growth that the template no longer asks for is not waited for.
		volume.Growing = !capacity.IsZero() && capacity.Cmp(*claim.Spec.Resources.Requests.Storage()) < 0 && capacity.Cmp(v.Size) < 0
		for _, c := range claim.Status.Conditions {
			// A Pod that is younger than the condition has mounted the volume since, and another restart would not help.
			if c.Type == corev1.PersistentVolumeClaimFileSystemResizePending && c.Status == corev1.ConditionTrue &&
				node.Created.Before(c.LastTransitionTime.Time) && p.now.Sub(c.LastTransitionTime.Time) >= remountAfter {
				node.Remount = true
			}
		}
	}
}
