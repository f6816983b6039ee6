package policy

import (
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	argoPrefix       = "argocd.argoproj.io/"
	argoHook         = argoPrefix + "hook"
	argoWave         = argoPrefix + "sync-wave"
	argoOptions      = argoPrefix + "sync-options"
	argoDeletePolicy = argoPrefix + "hook-delete-policy"
)

func (r *reading) readArgo() {
	r.readArgoHook()
	if value := strings.TrimSpace(r.annotations[argoWave]); value != "" {
		wave, err := strconv.Atoi(value)
		if err != nil {
			r.badValue(argoWave, "a whole number")
		} else {
			r.Wave = wave
		}
	}
	r.readSyncOptions()
	if r.annotations[argoPrefix+"ignore-healthcheck"] == "true" {
		r.NoWait = true
	}
	if r.annotations[argoPrefix+"ignore-restart-policy"] == "true" {
		r.notHonoured(argoPrefix+"ignore-restart-policy", "use settle.dev/ready-when")
	}
}

func (r *reading) readArgoHook() {
	phases := commaList(r.annotations[argoHook])
	if len(phases) == 0 || !r.mayBeHook(argoHook) {
		return
	}
	// Charts carry both so as to serve both tools. Helm's says more: it tells an install from an upgrade.
	if len(helmEvents(r.annotations[helmHook])) > 0 {
		r.notHonoured(argoHook, "the object also has "+helmHook+", which decides")
		return
	}
	hook, syncs := &Hook{}, []Moment{Install, Upgrade, Rollback}
	for _, phase := range phases {
		switch phase {
		case "PreSync":
			hook.Before = append(hook.Before, syncs...)
		case "Sync":
			hook.During = append(hook.During, syncs...)
		case "PostSync":
			hook.After = append(hook.After, syncs...)
		case "SyncFail":
			hook.Before = append(hook.Before, Failure)
		case "PreDelete":
			hook.Before = append(hook.Before, Delete)
		case "PostDelete":
			hook.After = append(hook.After, Delete)
		case "Skip":
			r.limitWrite(Ignore)
			return
		default:
			r.badValue(argoHook, "a list of PreSync, Sync, PostSync, SyncFail, PreDelete, PostDelete or Skip")
			return
		}
	}
	r.Hook = hook
	r.readHelmWeight()
	r.readDeletePolicies(argoDeletePolicy, helmDeletePolicy)
}

func (r *reading) readSyncOptions() {
	value := r.annotations[argoOptions]
	options := commaList(strings.ToLower(value))
	force, replace := slices.Contains(options, "force=true"), slices.Contains(options, "replace=true")
	for _, option := range commaList(value) {
		name, setting, _ := strings.Cut(strings.ToLower(option), "=")
		switch name + "=" + setting {
		case "prune=true", "delete=true", "force=true", "force=false", "replace=false", "validate=true", "serversideapply=true",
			"prunelast=true", "applyoutofsynconly=true", "clientsideapplymigration=true", "skipdryrunonmissingresource=false":
		case "replace=true":
			if !force {
				r.notHonoured(argoOptions+" "+option, "without Force=true the object is written by server-side apply")
			}
		case "clientsideapplymigration=false":
			r.KeepManagers = true
		case "prunepropagationpolicy=foreground", "prunepropagationpolicy=background", "prunepropagationpolicy=orphan":
			r.Propagation = propagationOf(setting)
		case "skipdryrunonmissingresource=true":
			r.notHonoured(argoOptions+" "+option, "the kind must be known to the cluster or defined in the input")
		default:
			if name == "prune" || name == "delete" {
				r.keepForArgo(name, setting, option)
			} else {
				r.notHonoured(argoOptions+" "+option, "every object is written by server-side apply, with strict validation")
			}
		}
	}
	switch {
	case force && replace && r.runsOnce():
		r.allowReplace(ReplaceEveryRun)
	case force && replace:
		r.allowReplace(ReplaceOnChange)
	case force:
		r.allowReplace(ReplaceOnImmutable)
	}
}

func (r *reading) keepForArgo(occasion, setting, option string) {
	r.Keep.OnPrune = r.Keep.OnPrune || occasion == "prune"
	r.Keep.OnDelete = r.Keep.OnDelete || occasion == "delete"
	if r.Keep.Mark == "" {
		r.Keep.Mark = mark(argoOptions, r.annotations[argoOptions])
	}
	if setting != "false" {
		r.notHonoured(argoOptions+" "+option, "the object is kept; settle asks for no confirmation")
	}
}

func propagationOf(word string) metav1.DeletionPropagation {
	switch strings.ToLower(strings.TrimSpace(word)) {
	case "orphan":
		return metav1.DeletePropagationOrphan
	case "background":
		return metav1.DeletePropagationBackground
	}
	return metav1.DeletePropagationForeground
}
