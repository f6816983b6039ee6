package runs

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

const (
	// shortWait is how long a run keeps its turn after it has begun to wait. Most waits end sooner, and
	// giving up the turn at once would let a thousand runs begin, each with its lock to renew.
	shortWait = 500 * time.Millisecond
	// waitsPerWork lengthens that to a multiple of the time for which the run has worked. A cluster that is slow
	// to take writes is slow to make them ready, and more runs would only slow it further.
	waitsPerWork = 4
	// longestTurn is for a run that is slow without saying so, as when a registry or a webhook does not answer.
	longestTurn = 3 * time.Second
)

// turns limits how many runs work at once. A run first queues within its namespace, so that
// a tenant with a thousand apps has no more of them in the common queue than there are turns.
type turns struct {
	limit  int64
	common *semaphore.Weighted

	mu     sync.Mutex
	queues map[string]*queue
}

type queue struct {
	*semaphore.Weighted
	users int
}

func newTurns(limit int) *turns {
	return &turns{limit: int64(limit), common: semaphore.NewWeighted(int64(limit)), queues: map[string]*queue{}}
}

// Turn is a run's leave to work. The run goes on after it has ended, but no longer counts.
type Turn struct {
	began   time.Time
	end     func()
	waiting sync.Once
}

// Observe is given the run's events, and ends the turn soon after the run has begun to wait for an object, a lock or a webhook.
func (t *Turn) Observe(event report.Event) {
	waits := event.Type == report.WarningEvent || event.State == status.Progressing || event.State == status.Terminating
	if !waits {
		return
	}
	t.waiting.Do(func() {
		worked := time.Since(t.began)
		time.AfterFunc(max(shortWait, waitsPerWork*worked), t.end)
	})
}

func (t *turns) take(ctx context.Context, namespace string) (*Turn, error) {
	own := t.join(namespace)
	if err := own.Acquire(ctx, 1); err != nil {
		t.leave(namespace)
		return nil, err
	}
	if err := t.common.Acquire(ctx, 1); err != nil {
		own.Release(1)
		t.leave(namespace)
		return nil, err
	}
	end := sync.OnceFunc(func() {
		t.common.Release(1)
		own.Release(1)
		t.leave(namespace)
	})
	time.AfterFunc(longestTurn, end)
	return &Turn{began: time.Now(), end: end}, nil
}

func (t *turns) join(namespace string) *queue {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.queues[namespace] == nil {
		t.queues[namespace] = &queue{Weighted: semaphore.NewWeighted(t.limit)}
	}
	t.queues[namespace].users++
	return t.queues[namespace]
}

func (t *turns) leave(namespace string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.queues[namespace].users--
	if t.queues[namespace].users == 0 {
		delete(t.queues, namespace)
	}
}
