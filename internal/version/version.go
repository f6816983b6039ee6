// Package version says which release of settle this is.
package version

import (
	"runtime/debug"
	"sync"
)

const (
	module      = "github.com/settle/settle"
	development = "v0.0.0-dev"
)

// stamp is set by a release build, with -ldflags "-X github.com/settle/settle/internal/version.stamp=v1.2.3".
var stamp string

var current = sync.OnceValue(func() string {
	info, _ := debug.ReadBuildInfo()
	return choose(stamp, info)
})

// String returns the version, such as "v1.2.3". In a program that embeds settle, it is still settle's own.
func String() string { return current() }

func choose(stamp string, info *debug.BuildInfo) string {
	if stamp != "" {
		return stamp
	}
	if info == nil {
		return development
	}
	for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
		if m.Path == module && m.Replace == nil && m.Version != "" && m.Version != "(devel)" {
			return m.Version
		}
	}
	return development
}
