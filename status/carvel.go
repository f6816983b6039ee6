package status

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/convention"
	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/internal/text"
)

var carvelApp = kube.CarvelApp.WithVersion("v1alpha1")

const (
	carvelReconciling  = "Reconciling"
	carvelSucceeded    = "ReconcileSucceeded"
	carvelFailed       = "ReconcileFailed"
	carvelDeleteFailed = "DeleteFailed"
)

func judgeCarvel(s Subject) Verdict { return withAttempt(s, carvelOutcome(s), s.Object) }

// carvelOutcome reads the status that kapp-controller's kinds share. It holds one condition at a time.
func carvelOutcome(s Subject) Verdict {
	// A paused object keeps its old condition while observedGeneration advances.
	if name := carvelPauseSwitch(s.Object); name != "" {
		return judgePause("paused by "+name, s.Manifest == nil || carvelPauseSwitch(s.Manifest) != "")
	}
	status := kube.Of(s.Object).Map("status")
	conditions := convention.ConditionsOf(status)
	if len(conditions) == 0 {
		verdict := awaiting("AwaitingStatus", "waiting for kapp-controller")
		verdict.Hint = "check that kapp-controller is running"
		return verdict
	}
	if observed, _ := convention.Number(status, "observedGeneration"); observed < generationOf(s) {
		return awaitingGeneration(generationOf(s))
	}
	// No failure is final: kapp-controller retries, and a package is missing until its repository has synced.
	if failure := conditions.Find(carvelFailed, carvelDeleteFailed); failure.IsTrue() {
		return Verdict{}.troubledBy(carvelTrouble(s.Object, failure))
	}
	if conditions.Find(carvelSucceeded).IsTrue() {
		return Verdict{State: Ready, Reason: carvelSucceeded, Message: "reconcile succeeded"}
	}
	// The last usefulErrorMessage lingers here, and says nothing about this attempt.
	message := strings.ToLower(conditions[0].Type)
	if awaited := kappAwaits(status.Map("deploy")); awaited != "" {
		message += ", and waiting for " + awaited
	}
	return awaiting(carvelReconciling, text.Excerpt(message))
}

func carvelTrouble(object *unstructured.Unstructured, failure convention.Condition) Trouble {
	status := kube.Of(object).Map("status")
	detail := cmp.Or(strings.TrimSpace(status.Text("usefulErrorMessage")), failure.Message, status.Text("friendlyDescription"), "reconcile failed")
	trouble := Trouble{Class: Suspect, Cause: Cause(failure.Type), Message: text.Excerpt(carvelErrorTail(detail))}
	if carvelErrorTail(detail) != detail {
		trouble.Remedy = "read the whole error with " + text.Command("kubectl", "-n", object.GetNamespace(), "get",
			strings.ToLower(kube.KindOf(object).String()), object.GetName(), "-o", "jsonpath={.status.usefulErrorMessage}")
	}
	return trouble
}

// carvelDeletionTroubles says why kapp-controller does not let an object go.
func carvelDeletionTroubles(object *unstructured.Unstructured) []Trouble {
	kind := kube.KindOf(object)
	failure := convention.ConditionsOf(kube.Of(object).Map("status")).Find(carvelDeleteFailed)
	if kind != kube.CarvelApp && kind != kube.PackageInstall && kind != kube.PackageRepository || !failure.IsTrue() {
		return nil
	}
	trouble := carvelTrouble(object, failure)
	trouble.Message = "it cannot be deleted: " + trouble.Message
	if kind != kube.PackageRepository {
		trouble.Remedy = cmp.Or(trouble.Remedy, "mend that, or set spec.noopDelete to delete it and leave what it deployed")
	}
	return []Trouble{trouble}
}

func carvelPauseSwitch(object *unstructured.Unstructured) string {
	for _, key := range []string{"paused", "canceled"} {
		if kube.Of(object).Bool("spec", key) {
			return "spec." + key
		}
	}
	return ""
}

// carvelErrorTail shortens a tool's standard error from the front, since the cause comes last.
func carvelErrorTail(stderr string) string {
	const limit = 900
	if len(stderr) <= limit {
		return stderr
	}
	return "…" + strings.ToValidUTF8(stderr[len(stderr)-limit:], "")
}

// judgePackageInstall also asks the App of the same name. A PackageInstall stamps its new generation
// on the App's old outcome, and only then updates the App.
func judgePackageInstall(s Subject) Verdict {
	own := carvelOutcome(s)
	own.attempt = s.Previous.attempt
	if own.Reason == carvelReconciling {
		own.attempt.watching = true
	} else if own.Reason != carvelSucceeded && own.Reason != carvelFailed {
		return own
	}
	apps, availability := Related[unstructured.Unstructured](s, Query{
		Kind: carvelApp, Namespace: s.Object.GetNamespace(), Name: s.Object.GetName(), Optional: true,
	})
	if len(apps) == 0 {
		verdict := judgeWithoutApp(s, own, availability)
		verdict.attempt = own.attempt
		return verdict
	}
	s.Previous.attempt = own.attempt
	app := withAttempt(s, carvelOutcome(Subject{Object: apps[0], Manifest: s.Manifest}), apps[0])
	app.Message = "its App: " + app.Message
	own.attempt = app.attempt
	switch {
	case own.Reason == carvelReconciling && app.Reason != carvelReconciling, own.State != Ready && app.State == Ready:
		return own
	case own.Reason == carvelFailed && app.Reason == carvelFailed:
	case app.State != Ready:
		return app
	case !appReflects(apps[0].Object, s.Object.Object):
		verdict := awaitingApp("readiness was assumed: its App does not show the change")
		verdict.attempt = app.attempt
		return verdict
	}
	own.AttemptedAt = app.AttemptedAt
	return own
}

func judgeWithoutApp(s Subject, own Verdict, availability Availability) Verdict {
	switch {
	case own.State != Ready, s.isSaved() && availability != Loading:
		return own
	case availability == Loading:
		return awaitingApp("")
	case availability == Known:
		return awaitingApp("readiness was assumed: its App was not found")
	case s.Before != nil && s.Previous.Reason != carvelReconciling && s.Previous.State != Ready:
		return awaitingApp("readiness was assumed: its App cannot be read, and the outcome may be from before the change")
	}
	return own
}

func awaitingApp(assumption string) Verdict {
	return Verdict{State: Progressing, Reason: "AwaitingApp", Message: "waiting for its App to take up the change", Assumption: assumption}
}

// appReflects reports whether the App was made from this PackageInstall's version, account and values.
func appReflects(app, install kube.Fields) bool {
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	if differ(app.Text("metadata", "annotations", "packaging.carvel.dev/package-version"), install.Text("status", "version")) ||
		differ(app.Text("spec", "serviceAccountName"), install.Text("spec", "serviceAccountName")) {
		return false
	}
	var secrets []string
	for _, step := range app.Maps("spec", "template") {
		for tool := range step {
			for _, source := range step.Maps(tool, "valuesFrom") {
				secrets = append(secrets, source.Text("secretRef", "name"))
			}
			for _, source := range step.Maps(tool, "inline", "pathsFrom") {
				secrets = append(secrets, source.Text("secretRef", "name"))
			}
		}
	}
	for _, values := range install.Maps("spec", "values") {
		if name := values.Text("secretRef", "name"); name != "" && !slices.Contains(secrets, name) {
			return false
		}
	}
	return true
}
