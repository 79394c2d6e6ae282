package operator

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"
)

func TestHeadroomFollowsTheLiveHeap(t *testing.T) {
	percent := func() uint64 {
		sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	await := func(what string, reached func() bool) {
		for deadline := time.Now().Add(time.Minute); !reached(); runtime.GC() {
			if time.Now().After(deadline) {
				t.Fatalf("%s, GOGC is %d", what, percent())
			}
		}
	}
	defer debug.SetGCPercent(debug.SetGCPercent(77))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()

	t.Setenv("GOGC", "77")
	if paceCollector(ctx); percent() != 77 {
		t.Fatalf("the user's GOGC has become %d", percent())
	}
	if err := os.Unsetenv("GOGC"); err != nil {
		t.Fatal(err)
	}
	paceCollector(ctx)
	fleet := make([]byte, 4*leastHeadroom)
	await("with a large heap", func() bool { return percent() == headroomPercent })
	runtime.KeepAlive(fleet)
	await("with a small heap", func() bool { return percent() >= 100 })
}
