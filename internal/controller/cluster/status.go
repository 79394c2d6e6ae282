package cluster

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	esv1 "github.com/windlass-operator/windlass/api/elasticsearch/v1"
	"github.com/windlass-operator/windlass/internal/controller/report"
	"github.com/windlass-operator/windlass/internal/plan"
	"github.com/windlass-operator/windlass/internal/stack"
)

const (
	// The writes that only report progress are spaced by a tenth of the change's age at the last one, within these bounds.
	briskProgress, slowProgress = 2 * time.Second, 5 * time.Second
	// maxOffline bounds the list of indices in status.
	maxOffline = 100
)

// reported is what has been said of a cluster.
type reported struct {
	status  *esv1.ElasticsearchStatus
	version string // the resourceVersion that the write produced
	at      time.Time

	offline, warnings []string
	outage            string
	waitingFor        string
	waitingSince      time.Time
}

// storedStatus is the resource's status, or our own last write if the cache has yet to show it.
func (p *pass) storedStatus() *esv1.ElasticsearchStatus {
	if order, err := resourceversion.CompareResourceVersion(p.resource.GetResourceVersion(), p.reported.version); err == nil && order < 0 {
		return p.reported.status
	}
	return p.resource.ClusterStatus()
}

// stalledOn is the message of the Stalled condition, if that is true.
func (p *pass) stalledOn() string {
	if c := meta.FindStatusCondition(p.storedStatus().Conditions, esv1.ConditionStalled); c != nil && c.Status == metav1.ConditionTrue {
		return c.Message
	}
	return ""
}

func (p *pass) writeStatus(ctx context.Context, wait *plan.Wait) error {
	was := p.storedStatus()
	status := was.DeepCopy()
	status.ObservedGeneration, status.Phase = p.resource.GetGeneration(), p.phase(wait)
	if p.decision != nil {
		p.describeNodes(status)
	}
	p.setConditions(status, wait)
	unresolved := p.holder.Report(stack.ClusterReferences(p.resource, status), report.Conditions{List: &status.Conditions, Generation: status.ObservedGeneration, Now: p.now})
	if p.decision != nil {
		p.stopwatch.Observe(&p.snapshot, p.decision, was.RestartSeconds, p.seen.Health.Initializing > 0)
	}
	if equality.Semantic.DeepEqual(was, status) {
		return nil
	}
	if rest := p.progressEvery(was.Progress) - p.now.Sub(p.reported.at); rest > 0 && onlyProgress(was, status) {
		p.recheckIn(rest)
		return nil
	}

	// These two ride on a write that is made anyway, and never cause one.
	if p.decision != nil {
		status.RestartSeconds = p.stopwatch.Seconds(&p.snapshot, was.RestartSeconds)
		status.Progress = p.stopwatch.Advance(&p.snapshot, p.decision, was, status)
	}
	stalledOn := p.stalledOn()
	version, err := report.WriteStatus(ctx, p.client, p.resource, status)
	if version == "" {
		return err
	}
	p.reported.status, p.reported.version, p.reported.at = status, version, p.now

	if unresolved != nil {
		p.events.Wait(p.resource, unresolved)
	}
	ready := meta.FindStatusCondition(was.Conditions, esv1.ConditionReady)
	awaits := wait != nil && wait.Reason == plan.AwaitingReference && p.decision != nil && (ready == nil || ready.Message != wait.Message) ||
		wait.Steered() && (ready == nil || ready.Reason != string(wait.Reason))
	if awaits || wait != nil && wait.Stuck && stalledOn != report.Message(wait.Message) {
		p.events.Wait(p.resource, wait)
	} else if wait == nil && was.Phase != esv1.PhaseReady {
		p.events.Emit(p.resource, corev1.EventTypeNormal, "Ready", fmt.Sprintf("%d nodes run %s", status.AvailableNodes, status.Version))
	}
	return nil
}

func (p *pass) progressEvery(progress *esv1.Progress) time.Duration {
	if progress == nil {
		return briskProgress
	}
	return min(max(p.reported.at.Sub(progress.StartTime.Time)/10, briskProgress), slowProgress)
}

// onlyProgress reports whether nothing has changed that a script could be waiting for.
func onlyProgress(was, is *esv1.ElasticsearchStatus) bool {
	return is.Phase != esv1.PhaseReady && was.Phase == is.Phase && was.ObservedGeneration == is.ObservedGeneration &&
		equality.Semantic.DeepEqual(was.Roll, is.Roll) &&
		was.HighestStartedVersion == is.HighestStartedVersion && slices.Equal(was.OfflineIndices, is.OfflineIndices) &&
		slices.EqualFunc(was.Conditions, is.Conditions, func(a, b metav1.Condition) bool { return a.Type == b.Type && a.Status == b.Status })
}

func (p *pass) phase(wait *plan.Wait) esv1.Phase {
	switch {
	case wait == nil:
		return esv1.PhaseReady
	case wait.Reason == report.InvalidSpec:
		return esv1.PhaseInvalid
	case wait.Stuck:
		return esv1.PhaseStalled
	case p.decision != nil && slices.ContainsFunc(p.decision.Nodes, func(n plan.NodeState) bool { return n.Draining }):
		return esv1.PhaseMigratingData
	}
	return esv1.PhaseApplyingChanges
}

func (p *pass) describeNodes(status *esv1.ElasticsearchStatus) {
	status.Health, status.AvailableNodes = p.health(), 0
	for _, node := range p.nodes {
		if node.Ready && !node.Terminating {
			status.AvailableNodes++
		}
	}
	if p.state.Started.Major > 0 {
		status.Version, status.HighestStartedVersion = p.oldestVersion(p.replicas()).String(), p.state.Started.String()
	}
	if p.snapshot.View != nil {
		status.OfflineIndices = p.decision.Offline[:min(len(p.decision.Offline), maxOffline)]
	}
	status.PendingTemplates, status.Roll = p.pendingTemplates(), rollStatus(p.decision)
	nodes := withUnsynced(p.decision, p.snapshot.Sets, status.InProgressOperations.Upgrade.Nodes)
	status.InProgressOperations = operations(nodes, status.InProgressOperations, metav1.NewTime(p.now))
}
