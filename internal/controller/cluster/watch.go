package cluster

import (
	"context"
	"time"

	"github.com/windlass-operator/windlass/internal/describe"
	"github.com/windlass-operator/windlass/internal/engine"
	"github.com/windlass-operator/windlass/internal/naming"
)

const (
	// A booting node refuses connections until the moment that it may matter, so retries start out brisk.
	briskRetry = 250 * time.Millisecond
	briskFor   = time.Minute
	slowRetry  = 10 * time.Second
	// restRatio is how much longer than a read takes the engine is left alone after it. On a large cluster
	// a shard starts every moment, and each would otherwise cost the master a routing table.
	restRatio = 3
	// cheapRead is the part of a read that is round trips, and no work for the master.
	cheapRead = 100 * time.Millisecond
	// pollBatches is the fewest moments in an interval at which polls are sent.
	pollBatches = 10
)

// stateChange is the watch of a cluster at rest: that its state is no longer the one with this id.
type stateChange struct {
	id       string
	interval time.Duration
}

// watchEngine starts the long polls that will wake the next pass, and stops those that no longer matter.
func (p *pass) watchEngine() {
	if p.engineClient == nil {
		return
	}
	next := map[any]context.CancelFunc{}
	for _, awaited := range p.awaited() {
		if next[awaited] = p.watches[awaited]; next[awaited] != nil {
			delete(p.watches, awaited)
			continue
		}
		ctx, stop := context.WithCancel(p.lifetime)
		next[awaited] = stop
		w := watcher{client: p.engineClient, rest: min(restRatio*max(p.took-cheapRead, 0), slowRetry), wake: p.waker()}
		switch awaited := awaited.(type) {
		case engine.Condition:
			go w.longPoll(ctx, awaited)
		case stateChange:
			go w.poll(ctx, awaited)
		}
	}
	for _, stop := range p.watches {
		stop()
	}
	p.watches = next
}

// waker keeps the pass itself out of the watcher's reach, so that it can be collected.
func (p *pass) waker() func() {
	wake, key, stirred := p.wake, p.key, &p.stirred
	return func() {
		stirred.Store(true)
		wake(key)
	}
}

func (p *pass) awaited() (awaited []any) {
	running := 0
	for _, node := range p.nodes {
		if node.Running && !node.Terminating {
			running++
		}
	}
	if p.snapshot.View == nil {
		if running > 0 {
			awaited = append(awaited, engine.NodesAtLeast(1))
		}
		return awaited
	}

	health, busy := p.seen.Health, p.decision != nil && p.decision.Waiting != nil && !p.decision.Waiting.Steered()
	if health.Withheld != "" && (busy || health.Status != "green") {
		// The long polls are health requests too.
		return []any{stateChange{id: p.seen.StateID, interval: time.Second}}
	}
	if health.Nodes < running {
		awaited = append(awaited, engine.NodesAtLeast(health.Nodes+1))
	}
	if busy && health.Nodes > running {
		awaited = append(awaited, engine.NodesAtMost(health.Nodes-1))
	}
	if health.Initializing > 0 || health.Unassigned > 0 && (p.snapshot.View.Allocating || busy && health.Nodes >= len(p.nodes)) {
		awaited = append(awaited, engine.ActiveAtLeast(health.Active+1))
	}
	if busy && health.Relocating > 0 {
		awaited = append(awaited, engine.NoneRelocating())
	}
	if interval := describe.Duration(p.resource, naming.ObserverIntervalAnnotation, p.ObserveInterval); !busy && interval > 0 {
		awaited = append(awaited, stateChange{id: p.seen.StateID, interval: interval})
	}
	return awaited
}

// watcher wakes a cluster's controller. It goes on until it is stopped, since the pass that it woke may
// find the condition gone again and want the same watch.
type watcher struct {
	client *engine.Client
	rest   time.Duration
	wake   func()
}

func (w watcher) longPoll(ctx context.Context, condition engine.Condition) {
	began, pause := time.Now(), w.rest
	for sleep(ctx, pause) {
		met, err := w.client.Await(ctx, condition)
		if met {
			w.wake()
		}
		switch {
		case !met && err == nil:
			pause = briskRetry / 5
		case time.Since(began) > briskFor:
			pause = slowRetry
		case met:
			pause = max(w.rest, time.Second)
		default:
			pause = briskRetry
		}
	}
}

func (w watcher) poll(ctx context.Context, change stateChange) {
	// A fleet's polls go in batches, since waking the process costs more than a request.
	for sleep(ctx, time.Until(time.Now().Add(change.interval).Round(min(change.interval/pollBatches, time.Second)))) {
		if id, _ := w.client.StateID(ctx); id != change.id && ctx.Err() == nil {
			w.wake()
		}
	}
}

func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
