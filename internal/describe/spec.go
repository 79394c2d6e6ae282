// Package describe puts a cluster's resource and its Kubernetes objects into the planner's terms, for the
// controller and for `windlass plan` alike. It does no I/O.
package describe

import (
	"cmp"
	"time"

	"github.com/blang/semver/v4"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	esv1 "github.com/windlass-operator/windlass/api/elasticsearch/v1"
	"github.com/windlass-operator/windlass/internal/backup"
	"github.com/windlass-operator/windlass/internal/engine/dialect"
	"github.com/windlass-operator/windlass/internal/naming"
	"github.com/windlass-operator/windlass/internal/plan"
	"github.com/windlass-operator/windlass/internal/render"
	"github.com/windlass-operator/windlass/internal/validate"
)

// defaultAllocationDelay outlasts a slow restart. Rebuilding a node's shards elsewhere takes far longer.
const defaultAllocationDelay = 15 * time.Minute

// WantedSet is a nodeSet with the two sets of inputs that it can be rendered from.
type WantedSet struct {
	plan.WantedSet
	Spec         *esv1.NodeSet
	Target, Held render.Inputs
	// Claims are its claim templates. They are shared: do not change them.
	Claims []corev1.PersistentVolumeClaim
}

// ChangesRelease reports whether the spec asks for another version or image than the set has.
func (s *WantedSet) ChangesRelease() bool { return !s.Held.Release.Is(s.Target.Release) }

// Want describes the nodeSets. Derived gives the inputs that come from Secrets and references.
func Want(resource esv1.Cluster, renderer *render.Cluster, sets []appsv1.StatefulSet, running render.Release, derived func(naming.Set) render.Inputs) (wanted []*WantedSet) {
	nodeSets := resource.ClusterSpec().NodeSets
	for i := range nodeSets {
		spec := &nodeSets[i]
		name := naming.Cluster(resource.GetName()).Set(spec.Name)
		target := derived(name)
		target.Release, target.RestartTrigger = renderer.Release(spec), resource.GetAnnotations()[naming.RestartTriggerAnnotation]
		held := target
		if live := FindSet(sets, name); live != nil {
			target.RestartTrigger = RestartTrigger(resource, live)
			held.RestartTrigger, held.Release = target.RestartTrigger, Release(live)
		} else if running.Image != "" && running.Version.LT(target.Release.Version) {
			held.Release = running
		}

		set := &WantedSet{Spec: spec, Target: target, Held: held, Claims: renderer.Claims(spec), WantedSet: plan.WantedSet{
			Name: name, Count: int(spec.Count), Roles: renderer.Roles(spec), Inputs: renderer.Fingerprint(spec, target),
		}}
		if set.HeldInputs = set.Inputs; set.ChangesRelease() {
			set.HeldInputs = renderer.Fingerprint(spec, held)
		}
		set.Authored = authored(resource, renderer, set)
		wanted = append(wanted, set)
	}
	return wanted
}

// authored spares the many sets that have no derived input a second fingerprint.
func authored(resource esv1.Cluster, renderer *render.Cluster, set *WantedSet) string {
	in := &set.Target
	if in.SecureSettingsHash == "" && len(in.Sidecars)+len(in.RemoteClients) == 0 && dialect.Engine(resource.Engine()).Has(dialect.CertificateReload, in.Release.Version) {
		return ""
	}
	written := render.Inputs{Release: in.Release, RestartTrigger: in.RestartTrigger}
	if sources := resource.ClusterSpec().SecureSettings; len(sources) > 0 {
		written.SecureSettingsHash = render.Digest(sources)
	}
	return renderer.Fingerprint(set.Spec, written)
}

// RestartTrigger outlives its annotation, so that removing that restarts nothing.
func RestartTrigger(resource esv1.Cluster, set *appsv1.StatefulSet) string {
	return cmp.Or(resource.GetAnnotations()[naming.RestartTriggerAnnotation], set.Spec.Template.Annotations[naming.RestartTriggerAnnotation])
}

// Spec is what the user asks for. Wanted is empty while the spec is unusable.
func Spec(resource esv1.Cluster, wanted []*WantedSet) plan.Spec {
	annotations := resource.GetAnnotations()
	spec := plan.Spec{
		AllocationDelay: Duration(resource, naming.AllocationDelayAnnotation, defaultAllocationDelay),
		Paused:          Paused(resource),
		Suspended:       naming.List(annotations[naming.SuspendAnnotation]),
	}
	if len(wanted) == 0 {
		return spec
	}
	for _, name := range naming.List(annotations[naming.DisablePredicatesAnnotation]) {
		spec.Waived = append(spec.Waived, plan.Rule(name))
	}
	for _, set := range wanted {
		spec.Sets = append(spec.Sets, set.WantedSet)
	}
	spec.Version, spec.Budget = wanted[0].Target.Release.Version, Budget(resource)
	return spec
}

// Budget is the change budget.
func Budget(resource esv1.Cluster) plan.Budget {
	budget := resource.ClusterSpec().UpdateStrategy.ChangeBudget
	return plan.Budget{
		MaxUnavailable: widen(budget.MaxUnavailable), MaxSurge: widen(budget.MaxSurge),
		Percent: int(ptr.Deref(budget.MaxUnavailablePercent, 0)), ByZone: budget.ByZone,
	}
}

// Paused reports whether orchestration is paused.
func Paused(resource metav1.Object) bool {
	return resource.GetAnnotations()[naming.PauseAnnotation] == "true"
}

// Duration reads an annotation that validation has checked, if it is set.
func Duration(resource esv1.Cluster, annotation string, otherwise time.Duration) time.Duration {
	if d, err := time.ParseDuration(resource.GetAnnotations()[annotation]); err == nil {
		return d
	}
	return otherwise
}

func widen(n *int32) *int {
	if n == nil {
		return nil
	}
	return new(int(*n))
}

// Contradictions applies the rules that compare the spec with what really exists, as the webhook may not have.
// Started is the highest version that has started on the volumes.
func Contradictions(resource esv1.Cluster, renderer *render.Cluster, sets []appsv1.StatefulSet, started semver.Version) (errs field.ErrorList) {
	if err := validate.Downgrade(resource, started); err != nil {
		errs = append(errs, err)
	}
	// With only volumes left there is no old release to stay at while the checks run.
	if len(sets) == 0 && started.Major > 0 && !validate.Waived(resource, validate.CheckUpgradePath) {
		if err := validate.UpgradePath(dialect.Engine(resource.Engine()), started, renderer.Release(&esv1.NodeSet{}).Version); err != nil {
			errs = append(errs, field.Forbidden(field.NewPath("spec", "version"), "the volumes hold an earlier cluster: "+err.Error()))
		}
	}
	if len(sets) == 0 && started.Major > 0 && dialect.Release(renderer.Release(&esv1.NodeSet{}).Version).GT(dialect.Release(started)) &&
		backup.GuardsUpgrades(resource.ClusterSpec()) && !validate.Waived(resource, validate.CheckSnapshot) {
		errs = append(errs, field.Forbidden(field.NewPath("spec", "version"), "the volumes hold an earlier cluster, which takes a snapshot before an upgrade: "+
			"start it at "+started.String()+" first, or "+validate.ToSkip(validate.CheckSnapshot)))
	}
	nodeSets := resource.ClusterSpec().NodeSets
	for i := range nodeSets {
		if set := FindSet(sets, naming.Cluster(resource.GetName()).Set(nodeSets[i].Name)); set != nil {
			path := field.NewPath("spec", "nodeSets").Index(i).Child("volumeClaimTemplates")
			errs = append(errs, validate.Claims(path, set.Spec.VolumeClaimTemplates, renderer.Claims(&nodeSets[i]))...)
		}
	}
	return errs
}
