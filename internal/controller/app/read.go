package app

import (
	"context"
	"time"

	"github.com/settle/settle/internal/controller/api/v1alpha1"
	"github.com/settle/settle/internal/controller/runs"
)

const (
	defaultInterval = 10 * time.Minute
	// readTimeout bounds the reading of one input, with its download.
	readTimeout = 2 * time.Minute
	// mostKept bounds the content that an App keeps while it waits for a need or a retry.
	mostKept = 128 << 10
)

// version is all of an App that a read of its input depends on.
type version struct {
	generation int64
	request    string
}

func versionOf(app *v1alpha1.App) version {
	return version{generation: app.Generation, request: app.Annotations[v1alpha1.RequestAnnotation]}
}

// read is the reading of an input, in the background.
type read struct {
	run   *runs.Run
	isFor version
	began time.Time
	// found may be used once the run has ended.
	found input
}

// refreshInput takes in a read that has ended, and starts another if the input may have changed.
func (r *Reconciler) refreshInput(app *v1alpha1.App, s *state) {
	if s.read != nil && s.read.isFor != versionOf(app) {
		s.cancelRead()
	}
	if s.read != nil && s.read.run.Ended() && !isInterruption(s.read.run.Err()) {
		s.finishRead()
	}
	switch last := s.input.download; {
	case s.read != nil:
	case s.input.isFor != versionOf(app) || r.isReadDue(app, s):
		r.startRead(app, s, inputReader{last: last})
	case s.inputChanged.Load():
		// New values must show in the status at once, however slow the url is.
		r.startRead(app, s, inputReader{last: last, isFresh: last.digest != ""})
	}
}

func (r *Reconciler) isReadDue(app *v1alpha1.App, s *state) bool {
	switch {
	case s.input.failures > 0:
		return r.isDue(s, s.input.readAt.Add(min(runs.Backoff(s.input.failures), intervalOf(app))))
	case s.input.download.digest != "":
		return r.isDue(s, s.input.download.checkedAt.Add(intervalOf(app)))
	case app.Spec.Source.URL != "" || s.inputs.IsBlind():
		return r.isDue(s, s.input.readAt.Add(intervalOf(app)))
	}
	return false
}

// startRead completes the reader, of which the caller sets only what it knows of the last download.
func (r *Reconciler) startRead(app *v1alpha1.App, s *state, reader inputReader) {
	s.isReady.Store(false)
	s.inputChanged.Store(false)
	// The watches begin before the read, so that no change falls between them.
	s.inputs.Set(inputRefs(app))

	started := &read{isFor: versionOf(app), began: time.Now()}
	reader.fetcher = r.Fetcher
	reader.namespace = app.Namespace
	reader.spec = app.Spec
	runner := r.Reads
	if app.Spec.Source.URL != "" && !reader.isFresh {
		runner = r.Downloads
	}
	started.run = runner.Go(app.Namespace, func(ctx context.Context, _ *runs.Turn) error {
		ctx, cancel := context.WithTimeout(ctx, readTimeout)
		defer cancel()
		clients, err := r.Accounts.Clients(accountOf(app))
		if err != nil {
			return err
		}
		reader.cluster = clients.Reader
		started.found, err = reader.read(ctx)
		started.found.observed = reader.observed
		return err
	}, func() { r.trigger.Now(s.key) })
	s.read = started
}

func (s *state) finishRead() {
	found := s.read.found
	if err := s.read.run.Err(); err != nil {
		var isTransient bool
		found.obstacle, isTransient = obstacleOfInput(err)
		if isTransient {
			found.failures = s.input.failures + 1
		}
	}
	if found.content == nil && found.digest == s.input.digest {
		found.content = s.input.content
	}
	found.isFor = s.read.isFor
	found.readAt = time.Now()
	s.input = found
	s.read = nil
}

// dropContent frees the content of an input that has had its verdict, and of any that is large. A run keeps its own.
func (s *state) dropContent() {
	outcome := s.status.Attempted.Outcome
	isDone := s.input.digest == s.status.Attempted.Digest && (outcome == v1alpha1.Settled || outcome == v1alpha1.Failed)
	if s.input.content != nil && (isDone || s.read == nil && s.input.content.size() > mostKept) {
		s.input.content = nil
	}
}

func (s *state) cancelRead() {
	if s.read != nil {
		s.read.run.Cancel()
		s.read = nil
	}
}

func intervalOf(app *v1alpha1.App) time.Duration {
	if app.Spec.Interval == nil {
		return defaultInterval
	}
	return app.Spec.Interval.Duration
}
