package app

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/internal/controller/api/v1alpha1"
)

const (
	// progressInterval is the least time between two statuses of a run. One that is quicker writes only its outcome.
	progressInterval = time.Second
	// countInterval is for a status that shows no new trouble. With hundreds of runs waiting, more would slow them all.
	countInterval = 10 * time.Second
)

// report writes the status if it has changed, with an Event for what is news.
func (r *Reconciler) report(ctx context.Context, app *v1alpha1.App, s *state, inTheWay *obstacle) error {
	if inTheWay != nil && inTheWay.weight == gone {
		return nil
	}
	// To show a short read would take Ready from every App whenever the controller starts.
	if inTheWay != nil && inTheWay.weight == brief && !r.hasReadDraggedOn(app, s) {
		return nil
	}
	// The answer to a write may have been lost, or an earlier leader's write may have come late.
	if order, err := resourceversion.CompareResourceVersion(app.ResourceVersion, s.writtenVersion); err == nil && order > 0 {
		s.written = app.Status
		s.writtenVersion = app.ResourceVersion
	}
	next := *s.status.DeepCopy()
	next.Conditions = s.written.DeepCopy().Conditions
	setConditions(&next, app.Generation, inTheWay)
	if !app.Spec.ShowLogs {
		for i := range next.Failures {
			next.Failures[i].Logs = nil
		}
	}

	isSame, err := areSame(s.written, next)
	if err != nil {
		return err
	}
	if !isSame && (inTheWay != nil || !r.canWait(s, next)) {
		version, err := r.writeStatus(ctx, app, next)
		if err != nil {
			return err
		}
		for _, e := range eventsBetween(s.written, next) {
			r.Events.Eventf(app, e.related, e.eventType, e.reason, "Deploy", "%s", e.message)
		}
		s.written = next
		s.writtenVersion = version
		s.writtenAt = time.Now()
	}
	r.publish(ctx, app, s)
	return nil
}

// hasReadDraggedOn is never true of an App that the status already describes, as nothing says that its input has changed.
func (r *Reconciler) hasReadDraggedOn(app *v1alpha1.App, s *state) bool {
	isDescribed := s.written.ObservedGeneration == app.Generation && (s.input.digest == "" || s.input.digest == s.status.Attempted.Digest)
	return !isDescribed && s.read != nil && r.isDue(s, s.read.began.Add(progressInterval))
}

// canWait reports whether a status only shows progress, too soon after the last. It then has the App reconciled later.
func (r *Reconciler) canWait(s *state, next v1alpha1.AppStatus) bool {
	if s.work == nil || s.work.progress == nil {
		return false
	}
	before, now := readyOf(s.written), readyOf(next)
	isFirst := before.Status == ""
	isSameVerdict := before.Status == now.Status && before.ObservedGeneration == now.ObservedGeneration &&
		s.written.LastHandledRequest == next.LastHandledRequest && s.written.Attempted.Digest == next.Attempted.Digest
	if !isFirst && !isSameVerdict {
		return false
	}
	interval := progressInterval
	// The first count of a run is news, as the status has only said that one is starting.
	if before.Reason == now.Reason && slices.EqualFunc(s.written.Failures, next.Failures, isSameTrouble) && s.written.Progress.Total > 0 {
		interval = countInterval
	}
	began := s.work.progress.beganAt()
	return began.IsZero() || !r.isDue(s, began.Add(progressInterval)) || !r.isDue(s, s.writtenAt.Add(interval))
}

// areSame compares the statuses as the server holds them, with times in whole seconds.
func areSame(a, b v1alpha1.AppStatus) (bool, error) {
	first, err := json.Marshal(a)
	if err != nil {
		return false, err
	}
	second, err := json.Marshal(b)
	return bytes.Equal(first, second), err
}

// writeStatus replaces the whole status, which is this controller's alone, so it need not know the App's latest version.
func (r *Reconciler) writeStatus(ctx context.Context, app *v1alpha1.App, status v1alpha1.AppStatus) (newVersion string, _ error) {
	encoded, err := json.Marshal(status)
	if err != nil {
		return "", err
	}
	patch := fmt.Appendf(nil, `[{"op":"test","path":"/metadata/uid","value":%q},{"op":"add","path":"/status","value":%s}]`, app.UID, encoded)
	// Background work may be reading the App, so the answer goes elsewhere.
	answer := &v1alpha1.App{ObjectMeta: metav1.ObjectMeta{Namespace: app.Namespace, Name: app.Name}}
	err = r.Client.Status().Patch(ctx, answer, client.RawPatch(types.JSONPatchType, patch))
	return answer.ResourceVersion, err
}

// publish tells the metrics, and the Apps that need this one, what the written status says.
func (r *Reconciler) publish(ctx context.Context, app *v1alpha1.App, s *state) {
	setMetrics(s.key, s.written)
	isReady := readyOf(s.written).Status == metav1.ConditionTrue && s.read == nil
	if wasReady := s.isReady.Swap(isReady); isReady && !wasReady {
		for _, dependant := range r.naming(ctx, byNeed, app) {
			r.trigger.Now(dependant.NamespacedName)
		}
	}
}
