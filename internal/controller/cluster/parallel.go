package cluster

import (
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/windlass-operator/windlass/internal/engine"
)

// requestsAtOnce bounds what one pass has in flight, to an engine or to Kubernetes.
const requestsAtOnce = engine.Connections

// inParallel makes a request for each item, since a wave of nodes waits for its last. The errors keep the items'
// order, so that the same trouble makes the same message.
func inParallel[T any](items []T, request func(T) error) error {
	if len(items) == 1 {
		// Only on the pass's own goroutine does a panic fail just the pass.
		return request(items[0])
	}
	var group errgroup.Group
	group.SetLimit(requestsAtOnce)
	errs := make([]error, len(items))
	for i, item := range items {
		group.Go(func() error {
			errs[i] = request(item)
			return nil
		})
	}
	return errors.Join(group.Wait(), errors.Join(errs...))
}
