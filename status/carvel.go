package status

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/internal/text"
)

var carvelApp = schema.GroupVersionKind{Group: "kappctrl.k14s.io", Version: "v1alpha1", Kind: "App"}

const (
	carvelReconciling = "Reconciling"
	carvelSucceeded   = "ReconcileSucceeded"
	carvelFailed      = "ReconcileFailed"
)

func carvelRules() map[schema.GroupKind]Rule {
	return map[schema.GroupKind]Rule{
		carvelApp.GroupKind(): judgeCarvel,
		{Group: "packaging.carvel.dev", Kind: "PackageRepository"}: judgeCarvel,
		{Group: "packaging.carvel.dev", Kind: "PackageInstall"}:    judgePackageInstall,
	}
}

// judgeCarvel reads the status that kapp-controller's kinds share. It holds one condition at a time.
func judgeCarvel(s Subject) Verdict {
	object := looseFields(s.Object.Object)
	// A paused object keeps its old condition while observedGeneration advances.
	if name := carvelPauseSwitch(s.Object); name != "" {
		return judgePause("paused by "+name, s.Manifest == nil || carvelPauseSwitch(s.Manifest) != "")
	}
	status := object.child("status")
	conditions := status.conditions()
	if len(conditions) == 0 {
		return Verdict{State: Progressing, Reason: "AwaitingStatus", Message: "waiting for kapp-controller", Hint: "check that kapp-controller is running"}
	}
	generation, _ := object.child("metadata").number("generation")
	if observed, _ := status.number("observedGeneration"); observed < generation {
		return awaitingGeneration(generation)
	}
	// No failure is final: kapp-controller retries, and a package is missing until its repository has synced.
	if failure, _ := conditions.find(carvelFailed, "DeleteFailed"); failure.holds() {
		detail := cmp.Or(status.text("usefulErrorMessage"), failure.message, status.text("friendlyDescription"), "reconcile failed")
		message := statusLine(carvelErrorTail(detail))
		remedy := text.Command("kubectl", "-n", s.Object.GetNamespace(), "get", strings.ToLower(s.Object.GroupVersionKind().GroupKind().String()),
			s.Object.GetName(), "-o", "jsonpath={.status.usefulErrorMessage}")
		trouble := Trouble{Class: Suspect, Cause: Cause(failure.name), Message: message}
		if carvelErrorTail(detail) != detail {
			trouble.Remedy = "read the whole error with " + remedy
		}
		return Verdict{State: Progressing, Reason: failure.name, Message: message, Troubles: []Trouble{trouble}}
	}
	if conditions.hold(carvelSucceeded) {
		return Verdict{State: Ready, Reason: carvelSucceeded, Message: "reconcile succeeded"}
	}
	// The last usefulErrorMessage lingers here, and says nothing about this attempt.
	return Verdict{State: Progressing, Reason: carvelReconciling, Message: statusLine(strings.ToLower(conditions[0].name))}
}

func carvelPauseSwitch(object *unstructured.Unstructured) string {
	for _, key := range []string{"paused", "canceled"} {
		if looseFields(object.Object).child("spec").isTrue(key) {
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
	own := judgeCarvel(s)
	if own.Reason != carvelSucceeded && own.Reason != carvelFailed {
		return own
	}
	apps, availability := Related[unstructured.Unstructured](s, Query{
		Kind: carvelApp, Namespace: s.Object.GetNamespace(), Name: s.Object.GetName(), Optional: true,
	})
	if len(apps) == 0 {
		return judgeWithoutApp(s, own, availability)
	}
	app := judgeCarvel(Subject{Object: apps[0], Manifest: s.Manifest})
	app.Message = "its App: " + app.Message
	switch {
	case own.State != Ready && (app.State == Ready || app.Reason == carvelFailed):
		return own
	case app.State != Ready:
		return app
	case !appReflects(apps[0].Object, s.Object.Object):
		return awaitingApp("readiness was assumed: its App does not show the change")
	}
	return own
}

func judgeWithoutApp(s Subject, own Verdict, availability Availability) Verdict {
	switch {
	case own.State != Ready, s.Now.IsZero() && availability != Loading:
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
func appReflects(app, install looseFields) bool {
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	if differ(app.child("metadata", "annotations").text("packaging.carvel.dev/package-version"), install.child("status").text("version")) ||
		differ(app.child("spec").text("serviceAccountName"), install.child("spec").text("serviceAccountName")) {
		return false
	}
	var secrets []string
	for _, step := range app.child("spec").list("template") {
		for tool := range step {
			for _, source := range step.child(tool).list("valuesFrom") {
				secrets = append(secrets, source.child("secretRef").text("name"))
			}
			for _, source := range step.child(tool, "inline").list("pathsFrom") {
				secrets = append(secrets, source.child("secretRef").text("name"))
			}
		}
	}
	for _, values := range install.child("spec").list("values") {
		if name := values.child("secretRef").text("name"); name != "" && !slices.Contains(secrets, name) {
			return false
		}
	}
	return true
}
