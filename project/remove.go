package project

import (
	"context"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
)

// Delete deletes the project's apps, and those that have left it, each before the apps that it needs. Then it removes the record.
// It reads no source. The waves keep their order, and an app that another project lists is left to that project.
//
// The result is never nil, and the error is a [settle.Error].
func (p *Project) Delete(ctx context.Context, options DeleteOptions) (*Result, error) {
	r := p.newDelete(options)
	if r.check(ctx) {
		r.execute(ctx)
	}
	return r.result(ctx)
}

// remove prunes the staged apps and deletes the chosen others, all in reverse.
func (t *target) remove() {
	ctx := t.lock.ctx
	steps, order := t.inReverse()
	order.walk(func(i int) bool {
		s := steps[i]
		switch {
		case !s.isChosen:
		case s.operation == report.Delete:
			result, err := t.delete(ctx, s)
			t.end(s, result, err)
		default:
			t.prune(ctx, s)
		}
		return s.err == nil
	}, func(i, failed int) {
		t.skip(steps[i], "app "+steps[failed].Name+" needs it, and has not ended well")
	})
	t.isDone = t.isWell()
}

func (t *target) prune(ctx context.Context, s *step) {
	s.isPruned = true
	if s.change == nil && t.mustSpare(ctx, s, s.staged.Deletions()) {
		return
	}
	t.takeTurn(ctx, s)
	defer t.endTurn(s)
	err := s.staged.Prune(ctx)
	// A prune that had nothing to do adds no time to the result, and is not announced.
	if result := s.staged.Result(); err != nil || result.Took != s.result.Result.Took {
		t.end(s, result, err)
	}
}

func (t *target) warnOfUnpruned() {
	for _, s := range t.steps {
		if s.result.Outcome == report.Settled && s.staged != nil && !s.isPruned && !s.isTakenBack && len(s.staged.Deletions()) > 0 {
			t.warnf("%s of app %s not pruned, as the project did not succeed", text.Count(len(s.staged.Deletions()), "object"), s.Name)
		}
	}
}

func (t *target) delete(ctx context.Context, s *step) (result *report.Result, err error) {
	options := t.deleteOptions(s)
	forward := options.OnEvent
	t.takeTurn(ctx, s)
	defer t.endTurn(s)
	home := manifest.Ref{Kind: kube.Namespace.Kind, Name: t.client.Namespace()}
	options.OnEvent = func(event settle.Event) {
		if event.Type == report.DeleteEvent && event.Action == report.Deleted && event.Object == home {
			t.lock.isHomeless.Store(true)
		}
		forward(event)
	}
	if s.change != nil && s.operation == report.Delete {
		reviewed := t.changeOptions(s, settle.Peers{})
		reviewed.OnEvent = options.OnEvent
		result, err = s.client.ApplyChange(ctx, s.change, reviewed)
	} else {
		result, err = s.client.Delete(ctx, options)
	}
	s.changed = s.changed || len(result.Objects) > 0
	s.isGone = err == nil
	// A delete that does not wait leaves the app's record while any object is still going.
	if s.isGone && options.NoWait {
		exists, unknown := t.hasApp(ctx, s.entry())
		s.isGone = !exists && unknown == nil
	}
	return result, err
}

func (t *target) deleteOptions(s *step) settle.DeleteOptions {
	options := t.run.eachDelete
	options.App = s.Name
	options.Namespace = s.Namespace
	options.Patience = s.patience(options.Patience)
	options.NoWait = options.NoWait && !t.isAwaited(s)
	options.OnEvent = t.watcher(s)
	return options
}
