package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/settle/settle/manifest"
)

// reading is one object's policy while it is being put together.
type reading struct {
	Item
	annotations map[string]string
	// names are the annotations' names in order, so that notes come in a stable order.
	names  []string
	notes  *notes
	inPlan bool
}

func newReading(object manifest.Object, notes *notes) *reading {
	r := &reading{Item: Item{Object: object}, notes: notes}
	if all := metadataMap(object, "annotations"); len(all) > 0 {
		r.annotations = make(map[string]string, len(all))
		for name, value := range all {
			r.annotations[name] = asText(value)
		}
		r.names = slices.Sorted(maps.Keys(all))
	}
	return r
}

func readItem(object manifest.Object, config *kappConfig, notes *notes) Item {
	r := newReading(object, notes)
	r.readAll(config)
	return r.Item
}

// readAll lets a later tool overrule an earlier one, and so ends with settle's own.
func (r *reading) readAll(config *kappConfig) {
	r.applyKappConfig(config)
	r.readClaimTemplates()
	r.readFlux()
	r.refuseSettleLabels()
	if len(r.annotations) == 0 {
		return
	}
	r.readCLIUtils()
	r.readKapp()
	r.readPulumi()
	r.readArgo()
	r.readHelm()
	r.readOthers()
	r.readSettle()
	r.finishHook()
}

// withPrefix yields the annotations whose names start with prefix: what follows it, and the value.
func (r *reading) withPrefix(prefix string) func(func(string, string) bool) {
	return func(yield func(string, string) bool) {
		for _, name := range r.names {
			if rest, found := strings.CutPrefix(name, prefix); found && !yield(rest, r.annotations[name]) {
				return
			}
		}
	}
}

func (r *reading) badValue(name, want string) {
	r.notes.fault(r.Object, "annotation %s is %q; it must be %s", name, r.annotations[name], want)
}

func (r *reading) notHonoured(what, instead string) {
	r.notes.warn(r.Ref(), "%s is not honoured: %s", what, instead)
}

// limitWrite never loosens: of two tools' marks, the one that writes less holds.
func (r *reading) limitWrite(write Write) { r.Write = max(r.Write, write) }

func (r *reading) allowReplace(replace Replace) { r.Replace = max(r.Replace, replace) }

func (r *reading) keep(name, value string) {
	r.Keep = Keep{OnPrune: true, OnDelete: true, Mark: mark(name, value)}
}

// keepIfMarked reads an annotation whose only purpose is to keep. A misspelt value keeps too,
// as the other guess would lose data.
func (r *reading) keepIfMarked(name, keeping string, harmless ...string) {
	value := r.annotations[name]
	word := strings.ToLower(strings.TrimSpace(value))
	if word == "" || slices.Contains(harmless, word) {
		return
	}
	r.keep(name, value)
	if word != keeping {
		r.notes.warn(r.Ref(), "%s is not understood, and is taken to mean %q", mark(name, value), keeping)
	}
}

func mark(name, value string) string { return fmt.Sprintf("%s: %q", name, value) }

// commaList returns the trimmed entries that are not empty.
func commaList(value string) []string {
	var entries []string
	for entry := range strings.SplitSeq(value, ",") {
		if entry = strings.TrimSpace(entry); entry != "" {
			entries = append(entries, entry)
		}
	}
	return entries
}
