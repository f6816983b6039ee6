package cluster

import (
	"slices"
	"sync"
)

// cappedBuffer collects a stream, and calls full once there is too much. A cancelled stream may still be writing, hence the lock.
type cappedBuffer struct {
	limit int
	full  func()

	mu   sync.Mutex
	data []byte
}

func (b *cappedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.data) <= b.limit {
		b.data = append(b.data, data...)
	}
	if len(b.data) > b.limit {
		b.full()
	}
	return len(data), nil
}

func (b *cappedBuffer) overflowed() bool { return len(b.bytes()) > b.limit }

func (b *cappedBuffer) bytes() []byte {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.data)
}
