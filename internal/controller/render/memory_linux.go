//go:build !race

package render

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// limitAddresses has the kernel refuse this process more addresses than it has now and this much more.
// The runtime then ends it, saying that it is out of memory. Where that cannot be set up, [isOverLimit] is left.
//
// RLIMIT_DATA would not do: it lets the runtime make any one range writable that it has already reserved.
func limitAddresses(more uint64) {
	status, _ := os.ReadFile("/proc/self/status")
	_, line, _ := strings.Cut(string(status), "VmSize:")
	var kibibytes uint64
	if _, err := fmt.Sscan(line, &kibibytes); err != nil {
		return
	}
	limit := kibibytes<<10 + more
	_ = syscall.Setrlimit(syscall.RLIMIT_AS, &syscall.Rlimit{Cur: limit, Max: limit})
	// A worker holds secret values, and one that crashes should not write them to a disk.
	_ = syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{})
}
