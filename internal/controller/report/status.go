package report

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/api"
	esv1 "github.com/windlass-operator/windlass/api/elasticsearch/v1"
	"github.com/windlass-operator/windlass/internal/plan"
)

const maxMessage = 4096

// Message is a text as a condition holds it.
func Message(text string) string { return Clip(text, maxMessage) }

// Conditions edits the conditions in a status.
type Conditions struct {
	List       *[]metav1.Condition
	Generation int64
	Now        time.Time
}

// Set adds or updates one condition.
func (c Conditions) Set(kind string, holds bool, reason, message string) {
	condition := metav1.Condition{
		Type: kind, Status: metav1.ConditionFalse, Reason: reason, Message: Message(message),
		ObservedGeneration: c.Generation, LastTransitionTime: metav1.NewTime(c.Now).Rfc3339Copy(),
	}
	if holds {
		condition.Status = metav1.ConditionTrue
	}
	meta.SetStatusCondition(c.List, condition)
}

// either gives a condition its reason only while it holds.
func (c Conditions) either(kind string, holds bool, reason, message, otherReason string) {
	if !holds {
		reason, message = otherReason, ""
	}
	c.Set(kind, holds, reason, message)
}

// Summary is what the conditions that every kind has are made from.
type Summary struct {
	// Wait is nil when the resource matches its spec, and Converged is then the message.
	Wait      *plan.Wait
	Converged string
	// Caution follows the message while work is under way.
	Caution string
	Paused  bool
	// Ignored lists the fields that are accepted but not acted on.
	Ignored []string
}

// Summarise sets the conditions that every kind has.
func (c Conditions) Summarise(s Summary) {
	reason, message := "Converged", s.Converged
	if s.Wait != nil {
		reason, message = string(s.Wait.Reason), s.Wait.Message
	}
	stalled := s.Wait != nil && s.Wait.Stuck
	c.Set(esv1.ConditionReady, s.Wait == nil, reason, message)
	c.either(esv1.ConditionReconciling, s.Wait != nil && !stalled, reason, message+s.Caution, "Idle")
	c.either(esv1.ConditionStalled, stalled, reason, message, "NotStalled")
	c.Set(esv1.ConditionReconciliationComplete, s.Wait == nil, reason, message)
	c.either(esv1.ConditionOrchestrationPaused, s.Paused, "Paused", "the workload is not changed until the annotation is removed", "NotPaused")
	c.either(esv1.ConditionFieldsIgnored, len(s.Ignored) > 0, "NotActedOn", "accepted, but not acted on: "+strings.Join(s.Ignored, ", "), "AllActedOn")
}

// WriteStatus replaces the status of this very resource, and never that of a later one of its name.
// It returns the new resourceVersion, which is empty if the write failed or the resource is gone.
func WriteStatus(ctx context.Context, c client.Client, resource client.Object, status any) (string, error) {
	patch, err := json.Marshal([]map[string]any{
		{"op": "test", "path": "/metadata/uid", "value": resource.GetUID()},
		{"op": "add", "path": "/status", "value": status},
	})
	if err != nil {
		return "", err
	}
	written := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: resource.GetNamespace(), Name: resource.GetName()}}
	written.SetGroupVersionKind(api.StoredAs(api.KindOf(resource)))
	if err := c.Status().Patch(ctx, written, client.RawPatch(types.JSONPatchType, patch)); client.IgnoreNotFound(err) != nil {
		return "", fmt.Errorf("write status: %w", err)
	}
	return written.GetResourceVersion(), nil
}
