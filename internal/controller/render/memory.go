package render

import (
	"runtime/debug"
	"runtime/metrics"
)

// limitMemory has the garbage collector keep this process under the limit if it can.
func limitMemory(limit int64) {
	debug.SetMemoryLimit(limit - limit/8)
	// One allocation can be of any size, and be filled before [isOverLimit] is next asked. The room above the limit
	// is for addresses that the runtime has mapped and does not use.
	const room = 128 << 20
	limitAddresses(uint64(limit) + room)
}

// isOverLimit collects the garbage before it says yes.
func isOverLimit(limit int64) bool {
	if _, held := memoryUse(); held <= uint64(limit) {
		return false
	}
	debug.FreeOSMemory()
	_, held := memoryUse()
	return held > uint64(limit)
}

// memoryUse returns all that the runtime has mapped, and the part of it that it has not returned to the system.
func memoryUse() (mapped, held uint64) {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	mapped = samples[0].Value.Uint64()
	return mapped, mapped - samples[1].Value.Uint64()
}
