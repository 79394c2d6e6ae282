package cluster

import (
	"slices"
	"testing"

	"github.com/windlass-operator/windlass/internal/plan"
)

func TestOnlyRestartsOrRecordsOfOneKindGoTogether(t *testing.T) {
	restart, put, drop := plan.RestartPod{}, plan.PutRecord{}, plan.ClearRecord{}
	for name, test := range map[string]struct {
		actions []plan.Action
		want    int
	}{
		"a wave":                       {[]plan.Action{restart, restart, put}, 2},
		"a record ends before another": {[]plan.Action{drop, drop, put, drop}, 2},
		"records come before restarts": {[]plan.Action{put, put, put, restart}, 3},
		"sets":                         {[]plan.Action{plan.ScaleSet{}, plan.ScaleSet{}}, 1},
		"settings":                     {[]plan.Action{plan.ChangeSettings{}, plan.ChangeSettings{}}, 1},
		"a large wave":                 {slices.Repeat([]plan.Action{restart}, 100), requestsAtOnce},
	} {
		if got := together(test.actions); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}
