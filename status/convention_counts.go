package status

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// countSign compares how many replicas are ready with how many there should be. An object that calls
// itself Ready may be autoscaled or partitioned, so then only its own totals are held against it.
func (f looseFields) countSign(spec looseFields, saysReady bool) sign {
	if saysReady {
		spec = nil
	}
	for _, names := range []struct {
		noun, spec           string
		total, ready, update []string
	}{
		{"replicas", "replicas", []string{"desiredReplicas", "replicas"}, []string{"availableReplicas", "readyReplicas"}, []string{"updatedReplicas", "upToDateReplicas"}},
		{"pods", "", []string{"desiredNumberScheduled"}, []string{"numberAvailable", "numberReady"}, []string{"updatedNumberScheduled"}},
		{"pods", "", []string{"pods"}, []string{"readyPods"}, []string{"currentPods"}},
		{"instances", "instances", []string{"instances"}, []string{"readyInstances"}, nil},
		{"nodes", "count", []string{"expectedNodes", "desiredNodes"}, []string{"availableNodes", "readyNodes"}, nil},
		{"members", "", []string{"members", "size"}, []string{"readyMembers", "ready"}, nil},
	} {
		present, hasPresent := f.number(names.total...)
		total, hasTotal := spec.number(names.spec)
		if !hasTotal {
			total, hasTotal = present, hasPresent
		}
		ready, hasReady := f.number(names.ready...)
		if !hasTotal || !hasReady {
			continue
		}
		s := sign{tone: toneGood, reason: "ReplicasReady", message: fmt.Sprintf("%d of %d %s ready", ready, total, names.noun)}
		// Shards and a surge both put more replicas in the status than the spec names.
		all := max(total, present)
		if updated, found := f.number(names.update...); ready < total {
			s.tone, s.reason = toneBusy, "ReplicasNotReady"
		} else if found && updated < all && !saysReady {
			s = sign{tone: toneBusy, reason: "ReplicasNotUpdated", message: fmt.Sprintf("%d of %d %s updated", updated, all, names.noun)}
		}
		return s
	}
	if shortfall := f.shortfall("ready", "healthy", "online"); shortfall != "" {
		return sign{tone: toneBusy, reason: "ReplicasNotReady", message: shortfall}
	}
	return sign{}
}

// shortfall pairs a count whose name has one of the words, such as readyShards,
// with its total, such as shards or desiredShards, and says so if it is the smaller.
func (f looseFields) shortfall(words ...string) string {
	for _, key := range slices.Sorted(maps.Keys(f)) {
		count, isCount := f.number(key)
		if !isCount {
			continue
		}
		name := phraseOf(key)
		noun := slices.DeleteFunc(slices.Clone(name), func(word string) bool { return slices.Contains(words, word) })
		if len(noun) == len(name) || name.negated() {
			continue
		}
		if total, found := f.totalOf(strings.Join(noun, "")); found && count < total {
			return fmt.Sprintf("%s is %d of %d", key, count, total)
		}
	}
	return ""
}

// isProperFraction reads a count written for display, as in "2/3".
func isProperFraction(s string) bool {
	left, right, _ := strings.Cut(s, "/")
	count, err := strconv.Atoi(left)
	total, _ := strconv.Atoi(right)
	return err == nil && count < total
}

func (f looseFields) totalOf(noun string) (int64, bool) {
	for _, prefix := range []string{"desired", "expected", "total", ""} {
		for _, key := range slices.Sorted(maps.Keys(f)) {
			if strings.EqualFold(key, prefix+noun) {
				return f.number(key)
			}
		}
	}
	return 0, false
}
