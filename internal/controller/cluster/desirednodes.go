package cluster

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	esv1 "github.com/windlass-operator/windlass/api/elasticsearch/v1"
	"github.com/windlass-operator/windlass/internal/engine"
	"github.com/windlass-operator/windlass/internal/engine/dialect"
	"github.com/windlass-operator/windlass/internal/render"
)

// declareEvery spaces the checks of the desired nodes while the cluster state keeps changing, and the
// retries after a failure.
const declareEvery = 10 * time.Second

// declaration is a list of desired nodes as it was sent. The server normalises what it stores, and the
// body can change while the resource's generation does not, so neither can stand in for the hash.
type declaration struct {
	Version int64  `json:"version"`
	Hash    string `json:"hash"`
}

// declared is the outcome of the last check.
type declared struct {
	hash, stateID string
	at            time.Time
	failed        bool
	// condition is nil where the engine has no such API.
	condition *metav1.Condition
}

// declareNodes tells Elasticsearch the topology that the spec asks for. No decision waits for it.
func (p *pass) declareNodes(ctx context.Context) {
	if p.snapshot.View == nil || p.sight < observed || len(p.wanted) == 0 || p.paused() || !p.has(dialect.DesiredNodes) {
		return
	}
	nodes, unfit := p.renderer.DesiredNodes()
	body := p.desiredBody(nodes)
	encoded, _ := json.Marshal(body) // strings and finite numbers cannot fail
	hash, last := fmt.Sprintf("%.12x", sha256.Sum256(fmt.Append(encoded, p.uid, unfit))), &p.declared
	if hash == last.hash {
		if last.stateID == p.seen.StateID && !last.failed {
			return
		}
		if rest := declareEvery - p.now.Sub(last.at); rest > 0 {
			p.recheckIn(rest)
			return
		}
	}

	err := p.waiting(func() error { return p.sendDesiredNodes(ctx, body, hash) })
	condition := &metav1.Condition{Type: esv1.ConditionResourcesAwareManagement, Status: metav1.ConditionFalse}
	switch {
	case err != nil:
		condition.Reason, condition.Message = "DesiredNodesFailed", err.Error()
		p.recheckIn(declareEvery)
	case unfit != nil:
		condition.Reason, condition.Message = "ResourcesNotFixed", unfit.Error()
	default:
		condition.Status, condition.Reason = metav1.ConditionTrue, "DesiredNodesSet"
	}
	*last = declared{hash: hash, stateID: p.seen.StateID, at: p.now, failed: err != nil, condition: condition}
	p.note(p.store(ctx))
}

// sendDesiredNodes writes only on a difference. With no nodes to declare, it withdraws any list: one that
// is out of date would misdirect tier allocation.
func (p *pass) sendDesiredNodes(ctx context.Context, body []engine.DesiredNode, hash string) error {
	latest, err := p.engineClient.LatestDesiredNodes(ctx)
	next := engine.StoredNodes{History: string(p.uid), Version: max(latest.Version, p.state.Declared.Version) + 1}
	switch {
	case err != nil:
		return err
	case len(body) == 0 && latest.History == "":
		return nil
	case len(body) == 0:
		return p.engineClient.DeleteDesiredNodes(ctx)
	case latest.History == next.History && p.state.Declared == declaration{Version: latest.Version, Hash: hash}:
		return nil
	}
	if err := p.engineClient.PutDesiredNodes(ctx, next, body); err != nil {
		return err
	}
	p.state.Declared = declaration{Version: next.Version, Hash: hash}
	return nil
}

// desiredBody is shaped for the oldest running node, which must be able to read it.
func (p *pass) desiredBody(nodes []render.DesiredNode) []engine.DesiredNode {
	version := ""
	if p.has(dialect.DesiredNodeVersion) {
		// A master refuses a version below its own.
		version = dialect.Release(p.state.Started).String()
	}
	body := make([]engine.DesiredNode, len(nodes))
	for i, node := range nodes {
		roles := []string{}
		for role := range node.Roles.All() {
			roles = append(roles, role.String())
		}
		body[i] = engine.DesiredNode{
			Settings:   map[string]any{"node.name": node.Name, "node.roles": roles},
			Processors: engine.ProcessorRange{Min: node.CPUMin, Max: node.CPUMax},
			Memory:     strconv.FormatInt(node.Memory, 10) + "b",
			Storage:    strconv.FormatInt(node.Storage, 10) + "b",
			Version:    version,
		}
	}
	return body
}
