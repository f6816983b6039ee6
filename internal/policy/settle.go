package policy

import (
	"strings"
	"time"
)

const settlePrefix = "settle.dev/"

var settleAnnotations = []string{"depends-on", "wait", "timeout", "ready-when", "failed-when", "prune", "replace", "create-only", "ignore"}

func (r *reading) readSettle() {
	_, saysWait := r.annotations[settlePrefix+"wait"]
	for short, value := range r.withPrefix(settlePrefix) {
		name := settlePrefix + short
		switch short {
		case "depends-on":
			r.readTargets(name, parseTarget, "Kind/name or Kind/namespace/name")
		case "wait":
			if wait, ok := r.boolean(name); ok {
				r.NoWait = !wait
			}
		case "timeout":
			r.readTimeout(name, value)
		case "ready-when", "failed-when":
			r.Rule = nil
			r.NoWait = r.NoWait && saysWait
		case "prune":
			r.Disposable, _ = r.boolean(name)
			if r.Disposable {
				r.Keep = Keep{}
			} else {
				r.keep(name, value)
			}
		case "replace":
			r.readReplace(name, value)
		case "create-only":
			r.readCreateOnly(name, value)
		case "ignore":
			r.checkIgnore(value)
		case "kept-from", "shareable", contentDigestName:
			// settle writes these itself.
		case "requested-at", "skip-cleanup":
			// They are for the controller, on an App and on an Instance.
		default:
			r.unknownAnnotation(short)
		}
	}
}

// refuseSettleLabels catches a mark put among the labels, where one that is meant to protect the object would do nothing.
func (r *reading) refuseSettleLabels() {
	labels := metadataMap(r.Object, "labels")
	for _, short := range settleAnnotations {
		if _, found := labels[settlePrefix+short]; found {
			r.notes.fault(r.Object, "%s is a label, where it has no effect; move it to metadata.annotations", settlePrefix+short)
		}
	}
}

func (r *reading) boolean(name string) (value, ok bool) {
	switch strings.ToLower(strings.TrimSpace(r.annotations[name])) {
	case "true":
		return true, true
	case "false":
		return false, true
	}
	r.badValue(name, `"true" or "false"`)
	return false, false
}

func (r *reading) readTimeout(name, value string) {
	timeout, err := time.ParseDuration(strings.TrimSpace(value))
	if err != nil || timeout <= 0 {
		r.badValue(name, `a duration above zero, such as "90s" or "5m"`)
		return
	}
	r.Timeout = timeout
}

func (r *reading) readReplace(name, value string) {
	switch strings.TrimSpace(value) {
	case "on-immutable":
		r.Replace = ReplaceOnImmutable
	case "always":
		r.Replace = ReplaceOnChange
	default:
		r.badValue(name, `"on-immutable" or "always"`)
	}
}

func (r *reading) readCreateOnly(name, value string) {
	createOnly, ok := true, true
	if value != "" {
		createOnly, ok = r.boolean(name)
	}
	switch {
	case createOnly:
		r.Write = CreateOnly
	case ok && r.Write == CreateOnly:
		r.Write = WriteChanges
	}
}

func (r *reading) unknownAnnotation(short string) {
	advice := "the known ones are " + strings.Join(settleAnnotations, ", ")
	if near, found := nearest(short, settleAnnotations); found {
		advice = "did you mean " + settlePrefix + near + "?"
	}
	r.notes.fault(r.Object, "unknown annotation %q; %s", settlePrefix+short, advice)
}
