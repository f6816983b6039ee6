//go:build !linux || race

package render

// limitAddresses does nothing: other systems have no such limit, and the race detector maps many times the memory in use.
func limitAddresses(uint64) {}
