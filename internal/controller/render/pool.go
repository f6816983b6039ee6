package render

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// The limits of one job, unless [Limits] gives others.
const (
	DefaultMemory = 256 << 20
	DefaultTime   = 30 * time.Second
)

// Every job starts in the quick lane. One that takes longer than quickTime moves to the slow lane, so that jobs which hang
// cannot take all the workers. There is at most one worker for each place in a lane.
const (
	quickPlaces = 2
	slowPlaces  = 2
	quickTime   = 2 * time.Second
	// idleTime is how long a worker stays with nothing to do, unless it is the last.
	idleTime = 5 * time.Second
)

var errStopped = errors.New("the controller is stopping")

// Limits are those of one job. Zero means the default.
type Limits struct {
	// Memory is in bytes. Up to four workers run at once, and each may take this much.
	Memory int64
	// Time leaves out what a job spends waiting for a worker or for the cluster.
	Time time.Duration
}

// Pool renders jobs in worker processes, which it starts as they are needed and keeps for later jobs.
type Pool struct {
	limits      Limits
	quick, slow *lane

	mu      sync.Mutex
	stopped bool
	all     map[*process]bool
	// idle has the most recently used last.
	idle []*process
}

// NewPool returns a pool with no workers yet. The program's main must hand [WorkerCommand] to [Serve].
func NewPool(limits Limits) *Pool {
	limits.Memory = cmp.Or(limits.Memory, DefaultMemory)
	limits.Time = cmp.Or(limits.Time, DefaultTime)
	return &Pool{limits: limits, quick: newLane(quickPlaces), slow: newLane(slowPlaces), all: map[*process]bool{}}
}

// Start keeps one worker warm and ends those that are spare. When the context ends, it ends them all and returns.
func (p *Pool) Start(ctx context.Context) error {
	ticker := time.NewTicker(idleTime)
	defer ticker.Stop()
	for {
		for _, spare := range p.tidy() {
			p.discard(spare)
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			p.stop()
			return nil
		}
	}
}

// tidy starts a worker if there is none, and returns those to end.
func (p *Pool) tidy() (spare []*process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.all) == 0 {
		// A job would report the fault.
		if warm, err := p.start(); err == nil {
			p.idle = append(p.idle, warm)
		}
	}
	for len(p.idle) > 1 && time.Since(p.idle[0].idleSince) > idleTime {
		spare = append(spare, p.idle[0])
		p.idle = slices.Delete(p.idle, 0, 1)
	}
	return spare
}

func (p *Pool) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopped = true
	p.idle = nil
	for worker := range p.all {
		worker.stop()
	}
}

func (p *Pool) isStopped() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stopped
}

// start needs the lock.
func (p *Pool) start() (*process, error) {
	if p.stopped {
		return nil, errStopped
	}
	worker, err := startProcess(p.limits.Memory)
	if err == nil {
		p.all[worker] = true
	}
	return worker, err
}

// take returns a worker for a job that has a place in a lane. The caller must keep or discard it.
func (p *Pool) take() (*process, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return p.start()
	}
	last := len(p.idle) - 1
	worker := p.idle[last]
	p.idle = slices.Delete(p.idle, last, last+1)
	return worker, nil
}

func (p *Pool) keep(worker *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	worker.idleSince = time.Now()
	if !p.stopped {
		p.idle = append(p.idle, worker)
	}
}

func (p *Pool) discard(worker *process) {
	worker.stop()
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.all, worker)
}
