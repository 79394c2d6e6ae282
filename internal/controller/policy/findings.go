package policy

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	policyv1 "github.com/windlass-operator/windlass/api/stackconfigpolicy/v1alpha1"
	"github.com/windlass-operator/windlass/internal/controller/report"
	"github.com/windlass-operator/windlass/internal/policy"
)

const (
	// maxMessage keeps the status of a policy that fails on a thousand clusters within an object's size.
	maxMessage = 1024
	// maxWarnings bounds the events for one resource at a time.
	maxWarnings = 10
)

// fault is something that keeps a policy from a resource.
type fault struct {
	// policy is empty if it concerns them all.
	policy  string
	phase   policyv1.Phase
	message string
}

// findings is all that is known of one resource's policies.
type findings struct {
	resolution resolution
	result     result
	// finished means that a pass has ended under this resolution, and converged that the Pods then matched.
	finished, converged bool
}

// resolution is what a pass has found.
type resolution struct {
	choice
	resource   client.Object
	faults     []fault
	skipped    map[string][]string
	shapesPods bool
	// task is the id of what the engine should store, if there is one.
	task string
}

// result is what a round has found.
type result struct {
	task   string
	faults []fault
	// failure is why the round did not reach its end.
	failure string
	// These are versions of ECK's settings file.
	fileExpected, fileCurrent, fileRefused int64
}

// entry is where one revision of a policy stands with one resource.
type entry struct {
	revision string
	status   policyv1.ResourceStatus
	// unverified means that the engine or the Pods have not been looked at yet.
	unverified bool
}

// update changes the findings, warns of new faults, and has the status of the policies follow.
func (s *Subject) update(change func(*findings)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.findings)
	f := &s.findings
	if len(s.entries)+len(f.resolution.revisions)+len(f.result.faults)+len(s.said) == 0 {
		return
	}
	faults, done := slices.Clone(f.resolution.faults), f.result
	if done.task != f.resolution.task {
		done = result{}
	}
	faults = append(faults, done.faults...)
	var said []string
	for i := range faults {
		faults[i].message = policy.Redact(faults[i].message, f.resolution.secrets)
		if message := faults[i].message; i < maxWarnings {
			if said = append(said, message); !slices.Contains(s.said, message) {
				s.events.Emit(f.resolution.resource, corev1.EventTypeWarning, string(ReasonNotApplied), message)
			}
		}
	}
	entries := map[string]entry{}
	for name, revision := range f.resolution.revisions {
		entries[name] = f.entry(name, revision, faults, done)
		s.known = s.known || !entries[name].unverified
	}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(entries)), slices.Collect(maps.Keys(s.entries))) {
		if namespace, short, _ := strings.Cut(name, "/"); s.queue != nil && !reflect.DeepEqual(entries[name], s.entries[name]) {
			s.queue.AddAfter(reconcile.Request{NamespacedName: client.ObjectKey{Namespace: namespace, Name: short}}, statusDelay+time.Duration(len(s.subjects))*statusDelayEach)
		}
	}
	s.entries, s.said = entries, said
}

func (f *findings) entry(name, revision string, faults []fault, done result) entry {
	status := policyv1.ResourceStatus{
		Phase: policyv1.PhaseReady, Skipped: f.resolution.skipped[name],
		CurrentVersion: done.fileCurrent, ExpectedVersion: done.fileExpected, Error: policyv1.Error{Version: done.fileRefused},
	}
	var messages []string
	for _, fault := range faults {
		if fault.policy == "" || fault.policy == name {
			status.Phase, messages = worse(status.Phase, fault.phase), append(messages, fault.message)
		}
	}
	if done.failure != "" {
		status.Phase, messages = worse(status.Phase, policyv1.PhaseUnknown), append(messages, policy.Redact(done.failure, f.resolution.secrets))
	}
	unverified := done.task != f.resolution.task || f.resolution.shapesPods && !f.finished
	if unverified || done.fileCurrent < done.fileExpected || f.resolution.shapesPods && !f.converged {
		status.Phase = worse(status.Phase, policyv1.PhaseApplyingChanges)
	}
	status.Error.Message = report.Clip(strings.Join(messages, "; "), maxMessage)
	return entry{revision, status, unverified}
}

var severity = []policyv1.Phase{
	policyv1.PhaseReady, policyv1.PhaseApplyingChanges, policyv1.PhaseUnknown, policyv1.PhaseInvalid, policyv1.PhaseError, policyv1.PhaseConflict,
}

func worse(a, b policyv1.Phase) policyv1.Phase {
	if slices.Index(severity, b) > slices.Index(severity, a) {
		return b
	}
	return a
}
