package cluster

import (
	"fmt"
	"time"
)

// lastingOutage tells a server that is away from a connection that was dropped.
const lastingOutage = 3 * time.Second

// outage lasts from a request that got no answer until the next that gets one.
type outage struct {
	since time.Time
	cause error
}

func (s *Session) noteOutage(cause error) {
	s.outage.CompareAndSwap(nil, &outage{time.Now(), cause})
	if err := s.Unreachable(); err != nil && s.reached.Load() {
		s.warn(fmt.Sprintf("lost the connection to %s, and will keep trying", s.server.Redacted()))
	}
}

// Unreachable says why the server has not answered for a while, so that what is known of it may be stale. It is nil if it has.
func (s *Session) Unreachable() error {
	if o := s.outage.Load(); o != nil && time.Since(o.since) > lastingOutage {
		return o.cause
	}
	return nil
}
