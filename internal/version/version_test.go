package version

import (
	"runtime/debug"
	"testing"
)

func TestChoose(t *testing.T) {
	embedder := debug.Module{Path: "example.com/tool", Version: "v9.0.0"}
	for name, c := range map[string]struct {
		stamp string
		info  *debug.BuildInfo
		want  string
	}{
		"a stamp wins":  {"v1.2.3", &debug.BuildInfo{Main: debug.Module{Path: module, Version: "v1.0.0"}}, "v1.2.3"},
		"go install":    {"", &debug.BuildInfo{Main: debug.Module{Path: module, Version: "v1.0.0"}}, "v1.0.0"},
		"a local build": {"", &debug.BuildInfo{Main: debug.Module{Path: module, Version: "(devel)"}}, development},
		"no build info": {"", nil, development},
		"embedded":      {"", &debug.BuildInfo{Main: embedder, Deps: []*debug.Module{{Path: module, Version: "v1.1.0"}}}, "v1.1.0"},
		"replaced": {"", &debug.BuildInfo{Main: embedder, Deps: []*debug.Module{
			{Path: module, Version: "v1.1.0", Replace: &debug.Module{Path: "../settle"}},
		}}, development},
	} {
		if got := choose(c.stamp, c.info); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
