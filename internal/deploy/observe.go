package deploy

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/survey"
	"github.com/settle/settle/internal/takeover"
	"github.com/settle/settle/internal/worker"
	"github.com/settle/settle/internal/write"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
)

// observer answers the questions of package change from the cluster.
type observer struct {
	session *cluster.Session
	// store is nil without an app.
	store    *record.Store
	app      record.App
	kinds    *kinds
	survey   *survey.Survey
	observed change.Observed
	// mayTake is nil unless the run asks to move objects.
	mayTake func(context.Context, manifest.Ref, report.AppRef) (bool, error)
	// onPeer is shown each other app's record, as an object that moves brings that app's encrypted values with it.
	onPeer func(*record.Record)
}

func (c *call) newObserver(k *kinds, r *record.Record, predecessors []*takeover.Predecessor) *observer {
	o := &observer{
		mayTake: c.Peers.MayTake,
		onPeer:  c.hideRecorded,
		session: c.session,
		store:   c.store,
		app:     c.App,
		kinds:   k,
		survey:  c.newSurvey().Tolerant().PastDenials(c.pastDenials),
		observed: change.Observed{
			Record:       *r,
			Predecessors: predecessors,
			Objects:      map[manifest.Ref]change.Reading{},
			Namespaces:   map[string]change.Presence{},
			Tenants:      map[string]change.Tenant{},
			Pods:         map[string]change.Pods{},
			Holders:      map[string]change.Holder{},
			Stored:       map[change.Collection]change.Stored{},
			Peers:        map[string]change.Peer{},
			Consents:     map[change.Move]bool{},
		},
	}
	for _, name := range c.expected.Namespaces {
		o.observed.Namespaces[name] = change.Present
	}
	return o
}

// decide reads whatever the decision asks for, until it is made. Most runs need one round of reads.
func (o *observer) decide(ctx context.Context, intent change.Intent) (change.Decision, error) {
	for {
		decision, err := change.Decide(intent, o.observed)
		if decision.Questions.IsEmpty() {
			return decision, err
		}
		if err := o.answer(ctx, decision.Questions); err != nil {
			return change.Decision{}, err
		}
	}
}

// reconsider decides again about a change's removals.
func (o *observer) reconsider(ctx context.Context, intent change.Intent, c change.Change) ([]change.Removal, error) {
	for {
		removals, questions := change.Reconsider(intent, c, o.observed)
		if questions.IsEmpty() {
			return removals, nil
		}
		if err := o.answer(ctx, questions); err != nil {
			return nil, err
		}
	}
}

// mayBeMisled reports whether an object could not be read by the kinds of a discovery from before the call.
func (o *observer) mayBeMisled() bool {
	readings := slices.Collect(maps.Values(o.observed.Objects))
	return !o.session.IsFresh(o.kinds.served) && slices.ContainsFunc(readings, func(r change.Reading) bool { return r.Presence == change.Unknown })
}

// catchUp takes in what a graph has done to the members, and drops the answers that may have aged meanwhile.
func (o *observer) catchUp(members *record.Ledger) {
	o.observed.Record.Members = members.Members()
	for ref, earlier := range o.observed.Objects {
		reading := o.survey.Reading(ref)
		reading.Resource = earlier.Resource
		o.observed.Objects[ref] = reading
	}
	clear(o.observed.Namespaces)
	clear(o.observed.Tenants)
	clear(o.observed.Pods)
	clear(o.observed.Peers)
}

func (o *observer) answer(ctx context.Context, q change.Questions) error {
	// Each of these fills a map of its own.
	return worker.Each(ctx, cluster.MaxInFlight, []func(context.Context) error{
		func(ctx context.Context) error { return o.readObjects(ctx, q.Objects) },
		func(ctx context.Context) error { return o.readNamespaces(ctx, q.Namespaces) },
		func(ctx context.Context) error { return o.readTenants(ctx, q.Tenants) },
		func(ctx context.Context) error { return o.readStored(ctx, q.Stored) },
		func(ctx context.Context) error { return o.readPods(ctx, q.Pods) },
		func(ctx context.Context) error { return o.readPeers(ctx, q.Peers) },
		func(ctx context.Context) error { return o.askConsent(ctx, q.Consents) },
		func(ctx context.Context) error {
			for marks, live := range q.Holders {
				o.observed.Holders[marks] = write.FindHolder(ctx, o.session, o.app, live)
			}
			return context.Cause(ctx)
		},
	}, func(ctx context.Context, read func(context.Context) error) error { return read(ctx) })
}

func (o *observer) readObjects(ctx context.Context, sought []change.Sought) error {
	var wants []survey.Want
	for _, s := range sought {
		kind := s.Ref.GroupKind().WithVersion(s.Version)
		// The kind may have come since the last discovery.
		if _, served := o.kinds.served.Nearest(kind); !served {
			if err := o.kinds.freshen(ctx, o.session); err != nil {
				return err
			}
		}
		if err := o.kinds.awaitRestart(ctx, o.session, kind); err != nil {
			return err
		}
		resource, served := o.kinds.served.Nearest(kind)
		if served {
			wants = append(wants, survey.Want{Ref: s.Ref, Resource: resource, Member: s.Member})
			continue
		}
		// An aggregated API keeps its objects where it likes, so they may be older than its APIService.
		if o.kinds.expected.Has(kind) {
			o.survey.SetUnknown(s.Ref, "its API does not serve its kind yet")
			continue
		}
		// A new object of a kind that the input defines is only ever created, which cannot harm one that exists.
		if _, defined := o.kinds.Nearest(kind); defined && !s.Member {
			continue
		}
		known, err := o.kinds.lookInto(ctx, o.session, kind.GroupKind())
		if err != nil {
			return err
		}
		o.survey.SetUnknown(s.Ref, known.reason)
	}
	if err := o.survey.Read(ctx, wants); err != nil {
		return err
	}
	if err := o.lookIntoWithdrawn(ctx, wants); err != nil {
		return err
	}
	for _, s := range sought {
		resource, _ := o.kinds.Nearest(s.Ref.GroupKind().WithVersion(s.Version))
		reading := o.survey.Reading(s.Ref)
		reading.Resource = resource.Name()
		o.observed.Objects[s.Ref] = reading
	}
	return nil
}

// lookIntoWithdrawn finds out whether members are gone with their CRD, as discovery lists a kind for a moment after that is deleted.
// A discovery from before the call is replaced instead, and the whole decision made again.
func (o *observer) lookIntoWithdrawn(ctx context.Context, wants []survey.Want) error {
	if !o.session.IsFresh(o.kinds.served) {
		return nil
	}
	for _, want := range wants {
		kind := want.Ref.GroupKind()
		if !want.Member || !kube.IsCustom(kind) || o.survey.Reading(want.Ref).Reason != change.KindWithdrawn {
			continue
		}
		known, err := o.kinds.lookInto(ctx, o.session, kind)
		if err != nil {
			return err
		}
		o.survey.SetUnknown(want.Ref, known.reason)
	}
	return nil
}

// readNamespaces answers "unknown" for a user who may not read them, as many who deploy may not.
func (o *observer) readNamespaces(ctx context.Context, names []string) error {
	wants := make([]survey.Want, len(names))
	for i, name := range names {
		wants[i] = survey.Want{Ref: change.NamespaceRef(name), Resource: cluster.Namespaces}
	}
	seen := survey.New(o.session, "")
	err := seen.Read(ctx, wants)
	for _, want := range wants {
		o.observed.Namespaces[want.Ref.Name] = change.Unknown
		if err == nil {
			o.observed.Namespaces[want.Ref.Name] = seen.Reading(want.Ref).Presence
		}
	}
	return context.Cause(ctx)
}

func (o *observer) readTenants(ctx context.Context, namespaces []string) error {
	neighbours := sync.OnceValues(func() (map[string]string, error) { return o.store.Neighbours(ctx) })
	var mu sync.Mutex
	return worker.Each(ctx, cluster.MaxInFlight, namespaces, func(ctx context.Context, namespace string) error {
		tenant, err := o.findTenant(ctx, namespace, neighbours)
		if err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		o.observed.Tenants[namespace] = tenant
		return nil
	})
}

// findTenant looks for other apps' records in a namespace, and for apps recorded beside this one that have members there.
// It is safe for concurrent use.
func (o *observer) findTenant(ctx context.Context, namespace string, neighbours func() (map[string]string, error)) (change.Tenant, error) {
	apps, listErr := record.List(ctx, o.session, namespace)
	reaching, neighboursErr := neighbours()
	other := reaching[namespace]
	for _, app := range apps {
		if app.Name != o.app.Name || app.Namespace != o.app.Namespace {
			other = app.Name
			break
		}
	}
	tenant := change.Tenant{Presence: change.Absent}
	if err := cmp.Or(listErr, neighboursErr); other != "" {
		tenant = change.Tenant{Presence: change.Present, App: other}
	} else if cluster.IsTransient(err) {
		return change.Tenant{}, err
	} else if err != nil {
		tenant = change.Tenant{Reason: err.Error()}
	}
	return tenant, context.Cause(ctx)
}

func (o *observer) readPods(ctx context.Context, namespaces []string) error {
	for _, namespace := range namespaces {
		list, err := o.session.List(ctx, cluster.Scope{Resource: cluster.Pods, Namespace: namespace})
		switch {
		case apierrors.IsForbidden(err):
			o.observed.Pods[namespace] = change.Pods{Reason: withRemedy(err).Error()}
		case err != nil:
			return fmt.Errorf("looking for pods that use what is to be pruned: %w", err)
		default:
			o.observed.Pods[namespace] = change.Pods{Presence: change.Present, Items: list.Items}
		}
	}
	return nil
}
