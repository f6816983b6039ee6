package render

import (
	"context"
	"slices"
	"sync"
)

// lane lets in a few jobs at a time, and only one of each namespace. Namespaces take turns, however many jobs each has waiting.
type lane struct {
	size int

	mu sync.Mutex
	// inside has the namespaces that have a job in the lane.
	inside map[string]bool
	// waiting has each namespace's jobs in order. Closing a channel lets its job in.
	waiting map[string][]chan struct{}
	// turns has the namespaces that wait and have no job inside, in order.
	turns []string
}

func newLane(size int) *lane {
	return &lane{size: size, inside: map[string]bool{}, waiting: map[string][]chan struct{}{}}
}

// enter waits for a place. Unless it fails, the caller must leave.
func (l *lane) enter(ctx context.Context, namespace string) error {
	admitted := make(chan struct{})
	l.mu.Lock()
	if len(l.waiting[namespace]) == 0 && !l.inside[namespace] {
		l.turns = append(l.turns, namespace)
	}
	l.waiting[namespace] = append(l.waiting[namespace], admitted)
	l.admit()
	l.mu.Unlock()

	select {
	case <-admitted:
		return nil
	case <-ctx.Done():
	}
	if !l.withdraw(namespace, admitted) {
		l.leave(namespace)
	}
	return context.Cause(ctx)
}

// withdraw reports false if the job has been let in meanwhile.
func (l *lane) withdraw(namespace string, admitted chan struct{}) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.Index(l.waiting[namespace], admitted)
	if i < 0 {
		return false
	}
	l.dequeue(namespace, i)
	if len(l.waiting[namespace]) == 0 {
		l.turns = slices.DeleteFunc(l.turns, func(other string) bool { return other == namespace })
	}
	return true
}

// tryEnter takes a place if one is free.
func (l *lane) tryEnter(namespace string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.inside[namespace] || len(l.inside) == l.size {
		return false
	}
	l.inside[namespace] = true
	return true
}

func (l *lane) leave(namespace string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.inside, namespace)
	if len(l.waiting[namespace]) > 0 {
		l.turns = append(l.turns, namespace)
	}
	l.admit()
}

// holdsUp reports whether another job would get in if this namespace's left.
func (l *lane) holdsUp(namespace string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.turns) > 0 || len(l.waiting[namespace]) > 0
}

func (l *lane) admit() {
	for len(l.turns) > 0 && len(l.inside) < l.size {
		namespace := l.turns[0]
		l.turns = l.turns[1:]
		l.inside[namespace] = true
		close(l.waiting[namespace][0])
		l.dequeue(namespace, 0)
	}
}

func (l *lane) dequeue(namespace string, i int) {
	l.waiting[namespace] = slices.Delete(l.waiting[namespace], i, i+1)
	if len(l.waiting[namespace]) == 0 {
		delete(l.waiting, namespace)
	}
}
