package tenant

import (
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/manifest"
)

// Watches tell subscribers when objects change. All the subscriptions of one account share
// one watch for each kind and namespace, so an app adds none. It is safe for concurrent use.
type Watches struct {
	accounts *Accounts

	// mu also guards every watch's and subscription's fields.
	mu      sync.Mutex
	watches map[scope]*watch
}

// scope is what one watch sees.
type scope struct {
	account   Account
	kind      schema.GroupKind
	namespace string
}

// NewWatches makes no request.
func NewWatches(accounts *Accounts) *Watches {
	return &Watches{accounts: accounts, watches: map[scope]*watch{}}
}

// Interest says which changes a subscriber hears of.
type Interest int

const (
	// AnyChange includes those of an object's status.
	AnyChange Interest = iota
	// Edits leaves out settle's own writes, and those of a status.
	Edits
)

// Subscription is a set of objects to hear about.
type Subscription struct {
	all      *Watches
	account  Account
	interest Interest
	notify   func()
	refs     map[manifest.Ref]bool
	isClosed bool
}

// Subscribe returns an empty subscription. Notify must not block, nor use the subscription.
// It is also called when a watch begins or fails, as changes may have been missed.
func (w *Watches) Subscribe(account Account, interest Interest, notify func()) *Subscription {
	return &Subscription{all: w, account: account, interest: interest, notify: notify, refs: map[manifest.Ref]bool{}}
}

// Add includes an object, which need not exist. It makes no request itself.
func (s *Subscription) Add(ref manifest.Ref) {
	s.all.mu.Lock()
	defer s.all.mu.Unlock()
	if !s.refs[ref] {
		s.add(ref)
	}
}

// Set replaces the objects, and starts again any of their watches that have failed.
func (s *Subscription) Set(refs []manifest.Ref) {
	s.all.mu.Lock()
	defer s.all.mu.Unlock()
	wanted := map[manifest.Ref]bool{}
	for _, ref := range refs {
		wanted[ref] = true
		s.add(ref)
	}
	for ref := range s.refs {
		if !wanted[ref] {
			s.remove(ref)
		}
	}
}

// Close ends the subscription for good, even if work that was cancelled still uses it.
func (s *Subscription) Close() {
	s.all.mu.Lock()
	defer s.all.mu.Unlock()
	s.isClosed = true
	for ref := range s.refs {
		s.remove(ref)
	}
}

// IsBlind reports whether one of the objects cannot be watched, as the account may not or its kind is not served. The subscriber must then poll.
func (s *Subscription) IsBlind() bool {
	s.all.mu.Lock()
	defer s.all.mu.Unlock()
	for ref := range s.refs {
		if s.all.watches[s.scopeOf(ref)].hasFailed {
			return true
		}
	}
	return false
}

func (s *Subscription) scopeOf(ref manifest.Ref) scope {
	return scope{account: s.account, kind: ref.GroupKind(), namespace: ref.Namespace}
}

func (s *Subscription) add(ref manifest.Ref) {
	if s.isClosed {
		return
	}
	key := s.scopeOf(ref)
	w := s.all.watches[key]
	if w == nil {
		w = &watch{all: s.all, scope: key, subscribers: map[string]map[*Subscription]bool{}}
		s.all.watches[key] = w
	}
	if w.stop == nil {
		w.start()
	}
	if w.subscribers[ref.Name] == nil {
		w.subscribers[ref.Name] = map[*Subscription]bool{}
	}
	w.subscribers[ref.Name][s] = true
	s.refs[ref] = true
}

func (s *Subscription) remove(ref manifest.Ref) {
	delete(s.refs, ref)
	w := s.all.watches[s.scopeOf(ref)]
	delete(w.subscribers[ref.Name], s)
	if len(w.subscribers[ref.Name]) == 0 {
		delete(w.subscribers, ref.Name)
	}
	if len(w.subscribers) > 0 {
		return
	}
	delete(s.all.watches, w.scope)
	if w.stop != nil {
		w.stop()
	}
}
