package scenario

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/settle/settle/internal/testcluster"
)

// Interrupt begins a run through the proxy, and cancels it while one of its writes, counted from 1, is on its way.
// The server still carries out that write. It returns the run once it has ended, or nil for one that had fewer writes.
func (s *Scenario) Interrupt(proxy *testcluster.Proxy, write int, begin func(*Scenario) *Run) *Run {
	var run *Run
	var writes atomic.Int64
	var inFlight sync.WaitGroup
	begun := make(chan struct{})
	proxy.Intercept(func(r testcluster.Request) testcluster.Fault {
		if !r.IsWrite() || writes.Add(1) != int64(write) {
			return nil
		}
		inFlight.Add(1)
		return func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
			defer inFlight.Done()
			body, err := io.ReadAll(r.Body)
			if err != nil {
				s.t.Error(err)
			}
			<-begun
			run.Cancel()
			// The proxy would notice that the client has gone, unless the context can end by itself.
			ctx, cancel := context.WithCancel(context.WithoutCancel(r.Context()))
			defer cancel()
			r = r.WithContext(ctx)
			r.Body = io.NopCloser(bytes.NewReader(body))
			forward.ServeHTTP(w, r)
		}
	})
	run = begin(s.As(proxy.Config))
	close(begun)
	run.Wait()
	if writes.Load() < int64(write) {
		run.Settles()
		return nil
	}
	inFlight.Wait()
	return run
}
