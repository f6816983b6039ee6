package status

import (
	"math"
	"strconv"
	"strings"
)

// looseFields reads a part of a custom resource. Operators write numbers as strings, booleans
// for "True" and maps for lists, so a field of an unexpected type reads as absent.
type looseFields map[string]any

func (f looseFields) child(path ...string) looseFields {
	for _, key := range path {
		f, _ = f[key].(map[string]any)
	}
	return f
}

func (f looseFields) list(key string) []looseFields {
	items, _ := f[key].([]any)
	list := make([]looseFields, 0, len(items))
	for _, item := range items {
		if fields, isMap := item.(map[string]any); isMap {
			list = append(list, fields)
		}
	}
	return list
}

// parts returns the map, or the maps in the list, that a field holds.
func (f looseFields) parts(key string) []looseFields {
	if child := f.child(key); child != nil {
		return []looseFields{child}
	}
	return f.list(key)
}

// text returns the first of the keys that holds a string with something in it.
func (f looseFields) text(keys ...string) string {
	for _, key := range keys {
		if s, _ := f[key].(string); strings.TrimSpace(s) != "" {
			return strings.TrimSpace(s)
		}
	}
	return ""
}

// number returns the first of the keys that holds a whole number.
func (f looseFields) number(keys ...string) (n int64, found bool) {
	for _, key := range keys {
		switch value := f[key].(type) {
		case int64:
			return value, true
		case int:
			return int64(value), true
		case float64:
			if value == math.Trunc(value) && math.Abs(value) < 1<<53 {
				return int64(value), true
			}
		case string:
			if n, err := strconv.ParseInt(value, 10, 64); err == nil {
				return n, true
			}
		}
	}
	return 0, false
}

func (f looseFields) flag(key string) (value, found bool) {
	switch value := f[key].(type) {
	case bool:
		return value, true
	case string:
		isTrue := strings.EqualFold(value, "true")
		return isTrue, isTrue || strings.EqualFold(value, "false")
	}
	return false, false
}

func (f looseFields) isTrue(key string) bool {
	value, _ := f.flag(key)
	return value
}

// holdsNothing reports whether a value is all zeroes, as a Go struct is before its controller fills it in.
func holdsNothing(value any) bool {
	switch value := value.(type) {
	case looseFields:
		return holdsNothing(map[string]any(value))
	case map[string]any:
		for _, field := range value {
			if !holdsNothing(field) {
				return false
			}
		}
		return true
	case []any:
		return len(value) == 0
	default:
		return value == nil || value == "" || value == false || value == int64(0) || value == 0 || value == 0.0
	}
}
