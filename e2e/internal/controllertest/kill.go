package controllertest

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/settle/settle/internal/testcluster"
)

// KillAtWrite starts a controller, and kills it once the server has carried out its nth write, Events aside.
// It reports false, and leaves the controller running, if the condition comes true with fewer writes.
//
// The locks of the dead controller are deleted, so that its successor need not wait for them to expire.
func (s *Scenario) KillAtWrite(n int, isDone func() bool, flags ...string) bool {
	s.t.Helper()
	var writes atomic.Int64
	var inFlight sync.RWMutex
	s.Proxy.Intercept(func(r testcluster.Request) testcluster.Fault {
		if !r.IsWrite() || strings.Contains(r.Path, "/events") {
			return nil
		}
		return func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
			inFlight.RLock()
			switch number := writes.Add(1); {
			case number < int64(n):
				defer inFlight.RUnlock()
				forward.ServeHTTP(w, r)
				return
			case number == int64(n):
				forward.ServeHTTP(httptest.NewRecorder(), r)
			}
			inFlight.RUnlock()
			// From the fatal write on, none is answered.
			<-r.Context().Done()
		}
	})
	defer s.Proxy.Intercept(nil)

	p := s.StartController(flags...)
	s.Eventually(func() bool { return writes.Load() >= int64(n) || isDone() })
	inFlight.Lock()
	isCut := writes.Load() >= int64(n)
	inFlight.Unlock()
	if !isCut {
		return false
	}
	p.Kill()
	for _, lease := range s.List("Lease") {
		s.Delete("Lease/" + lease.GetName())
	}
	return true
}
