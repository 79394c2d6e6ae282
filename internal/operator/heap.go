package operator

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Go lets the heap double between collections. Nearly all of an operator's is a cache that hardly changes, so
// in a fleet that is much memory for little gain, and with a few clusters it means a collection every few passes.
const (
	leastHeadroom = 16 << 20
	// headroomPercent applies where that gives more. At half of this the collector takes half of a large fleet's CPU.
	headroomPercent = 50
)

// paceCollector sets the heap's headroom anew after each collection, unless the user has set GOGC.
func paceCollector(ctx context.Context) {
	if _, set := os.LookupEnv("GOGC"); set || ctx.Err() != nil {
		return
	}
	marked := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}, {Name: "/gc/scan/globals:bytes"}}
	metrics.Read(marked)
	debug.SetGCPercent(gcPercent(marked[0].Value.Uint64() + marked[1].Value.Uint64() + marked[2].Value.Uint64()))
	// A pointer keeps this out of the tiny allocations, which are freed only together.
	runtime.AddCleanup(new(*byte), paceCollector, ctx)
}

// gcPercent is GOGC for that many bytes of live heap and roots. Before the first collection there are none.
func gcPercent(marked uint64) int {
	return max(headroomPercent, int(100*leastHeadroom/max(marked, leastHeadroom/2)))
}
