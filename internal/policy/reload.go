package policy

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/manifest"
)

const (
	reloaderDomain = "reloader.stakater.com/"
	waveAnnotation = "wave.pusher.com/update-on-config-change"
)

// Reload says which changes make Reloader or Wave restart a workload.
type Reload struct {
	namespace   string
	annotations kube.Fields
	references  []manifest.Ref
}

// Reload returns false for anything but a lasting workload with an annotation of Reloader's or Wave's.
func (i Item) Reload() (Reload, bool) {
	if !kube.IsWorkload(i.Unstructured) {
		return Reload{}, false
	}
	annotations := kube.Fields{}
	maps.Copy(annotations, i.PodTemplate().Map("metadata", "annotations"))
	maps.Copy(annotations, i.Fields().Map("metadata", "annotations"))
	for key := range annotations {
		if strings.Contains(key, reloaderDomain) || key == waveAnnotation {
			return Reload{namespace: i.GetNamespace(), annotations: annotations, references: i.References()}, true
		}
	}
	return Reload{}, false
}

// Follows reports whether a change to this ConfigMap or Secret restarts the workload.
func (r Reload) Follows(config Item) bool {
	if config.GetNamespace() != r.namespace {
		return false
	}
	used := slices.Contains(r.references, manifest.RefOf(config.Unstructured))
	kind := strings.ToLower(config.GetKind())
	marks := config.Fields().Map("metadata", "annotations")
	switch {
	case used && r.isSet(waveAnnotation):
		return true
	case marks.Text(reloaderDomain+"ignore") == "true", r.lists(kind+"s.exclude."+reloaderDomain+"reload", config.GetName()):
		return false
	case r.lists(kind+"."+reloaderDomain+"reload", config.GetName()):
		return true
	}
	searched := r.isSet(reloaderDomain+"search") && marks.Text(reloaderDomain+"match") == "true"
	return used && (searched || r.isSet(reloaderDomain+"auto") || r.isSet(kind+"."+reloaderDomain+"auto"))
}

func (r Reload) isSet(key string) bool { return r.annotations.Text(key) == "true" }

// lists reads an annotation of names or regular expressions, with commas between.
func (r Reload) lists(key, name string) bool {
	for pattern := range strings.SplitSeq(r.annotations.Text(key), ",") {
		if matched, _ := regexp.MatchString("^"+strings.TrimSpace(pattern)+"$", name); matched {
			return true
		}
	}
	return false
}
