package change

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/internal/text"
)

// keptDecrypted returns the encrypted values that the record lists once a revision has begun:
// those that were decrypted for it, and earlier ones for as long as a revision that is kept holds them.
func keptDecrypted(revision Revision, decrypted []string, before record.Record) []record.Decrypted {
	lastHeldBy := map[string]int{}
	for _, old := range before.Decrypted {
		lastHeldBy[old.Value] = old.Revision
	}
	for _, value := range decrypted {
		lastHeldBy[value] = revision.Number
	}
	// A run that stores no revision leaves the rest alone, so that it need not write at all.
	if revision.Snapshot != nil && len(before.Revisions) > 0 {
		var earlier []string
		for value, number := range lastHeldBy {
			if number != revision.Number {
				earlier = append(earlier, value)
			}
		}
		// A rollback, reused values and remembered parameters bring a value back with no file to decrypt.
		for _, value := range heldIn(revision.Snapshot, earlier) {
			lastHeldBy[value] = revision.Number
		}
		maps.DeleteFunc(lastHeldBy, func(_ string, number int) bool { return number < before.Revisions[0].Number })
	}
	var kept []record.Decrypted
	for _, value := range slices.Sorted(maps.Keys(lastHeldBy)) {
		kept = append(kept, record.Decrypted{Value: value, Revision: lastHeldBy[value]})
	}
	return kept
}

// heldIn tries the usual forms first, as [secretsWithin] reads the whole snapshot again for each value that it finds.
func heldIn(stored []byte, values []string) []string {
	if len(values) == 0 {
		return nil
	}
	snapshot := string(stored)
	var held, others []string
	for _, value := range values {
		switch {
		case text.IsShort(value):
			// Any text has a short value somewhere, so it counts only as a whole string or number.
			if slices.ContainsFunc([]string{`"` + value + `"`, ":" + value + ".0"}, func(form string) bool { return strings.Contains(snapshot, form) }) {
				held = append(held, value)
			}
		case strings.Contains(snapshot, value), strings.Contains(snapshot, base64.StdEncoding.EncodeToString([]byte(value))):
			held = append(held, value)
		default:
			others = append(others, value)
		}
	}
	if len(others) == 0 {
		return held
	}
	return append(held, secretsWithin(snapshot, others)...)
}
