// Package collector tunes the garbage collector for a process that is short-lived and, as a rule, small.
// It imports next to nothing, so that it is initialised before the libraries that allocate as they start.
package collector

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// A heap up to smallHeap may triple between collections, which saves time.
	smallHeap   = 48 << 20
	mostPercent = 200
	// A larger one has up to ampleRoom for garbage, but never less than leastPercent, nor than a collection must scan.
	ampleRoom    = 96 << 20
	leastPercent = 20
)

// ballast is never touched, so it takes no memory, but the collector counts it.
// A run of some hundreds of objects then ends before the first or second collection.
var ballast []byte

func init() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(mostPercent)
		ballast = make([]byte, 10<<20)
		runtime.KeepAlive(ballast)
		retuneAfterCollection()
	}
}

// retuneAfterCollection leaves a piece of garbage, whose cleanup runs once the next collection has found it.
func retuneAfterCollection() {
	runtime.AddCleanup(new(*byte), func(struct{}) {
		heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
		metrics.Read(heap)
		debug.SetGCPercent(percentFor(heap[0].Value.Uint64(), heap[1].Value.Uint64()))
		retuneAfterCollection()
	}, struct{}{})
}

// percentFor goes by the bytes that a collection must scan. Text has no pointers, so a heap of it is cheap to collect often.
// One of small maps is not: with only leastPercent, 100,000 Deployments take several times as long to render.
func percentFor(live, scanned uint64) int {
	if live <= smallHeap {
		return mostPercent
	}
	room := max(min(3*scanned, ampleRoom), scanned)
	return int(min(max(100*room/live, leastPercent), mostPercent))
}
