// Package collector tunes the garbage collector for a process that is short-lived and small.
// It imports next to nothing, so that it is initialised before the libraries that allocate as they start.
package collector

import (
	"os"
	"runtime"
	"runtime/debug"
)

// ballast is never touched, so it takes no memory, but the collector counts it.
// A run of some hundreds of objects then ends before the first or second collection.
var ballast []byte

func init() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
		ballast = make([]byte, 10<<20)
		runtime.KeepAlive(ballast)
	}
}
