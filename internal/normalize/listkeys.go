package normalize

import (
	"cmp"
	"fmt"
	"strconv"
)

// listKey returns the words that identify an entry of a list, or "" for one that has no key.
type listKey func(entry any) string

func by(field, noun string) listKey {
	return func(entry any) string { return quoted(noun, stringAt(entry, field)) }
}

func byPort(field string) listKey {
	return func(entry any) string {
		port, ok := valueAt(entry, field).(int64)
		if !ok {
			return ""
		}
		return fmt.Sprintf("port %d/%s", port, cmp.Or(stringAt(entry, "protocol"), "TCP"))
	}
}

func quoted(noun, name string) string {
	if name == "" {
		return ""
	}
	return noun + " " + strconv.Quote(name)
}

// checkUnique finds repeated keys, which kubectl's client-side apply lets through and server-side apply does not.
func (d *draft) checkUnique(at path, within string, keyOf listKey) {
	entries := listAt(d.root, at...)
	if len(entries) < 2 {
		return
	}
	seen := make(map[string]bool, len(entries))
	for i, entry := range entries {
		key := keyOf(entry)
		if key != "" && seen[key] {
			d.failf(at.index(i), "%s lists %s twice, which server-side apply refuses; keep one", cmp.Or(within, at.String()), key)
		}
		seen[key] = true
	}
}
