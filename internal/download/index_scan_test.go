package download

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"
)

func TestScanningAnIndexAgreesWithParsingIt(t *testing.T) {
	entries := map[string][]map[string]any{}
	for _, name := range []string{"123", "demo", "demo-two", "last"} {
		for minor := range 3 {
			entries[name] = append(entries[name], map[string]any{
				"annotations":  map[string]string{"changes": "- version: 9.9.9\n\n# no comment\nentries:\n  demo:\n"},
				"dependencies": []map[string]string{{"name": "demo", "version": "8.8.8"}},
				"description":  strings.Repeat("- a long line: that is folded ", 9),
				"digest":       fmt.Sprint(name, minor),
				"urls":         []string{fmt.Sprintf("%s-1.%d.0.tgz", name, minor)},
				"version":      fmt.Sprintf("1.%d.0", minor),
			})
		}
	}
	document := map[string]any{"apiVersion": "v1", "entries": entries, "generated": "today"}
	windows := func(value any) ([]byte, error) {
		data, err := yaml.Marshal(value)
		return []byte(strings.ReplaceAll(string(data), "\n", "\r\n")), err
	}
	for layout, write := range map[string]func(any) ([]byte, error){"Helm's": yaml.Marshal, "indented": yamlv3.Marshal, "JSON": json.Marshal, "CRLF": windows} {
		data, err := write(document)
		if err != nil {
			t.Fatal(err)
		}
		parsed, err := parseIndex(data)
		if err != nil || len(parsed["demo"].releases) != 3 {
			t.Fatal(layout, err)
		}
		for _, name := range []string{"123", "demo", "demo-two", "last", "absent", "generated"} {
			scanned, err := scanIndex(data, name)
			if diff := cmp.Diff(parsed[name].releases, scanned[name].releases); diff != "" || err != nil {
				t.Errorf("%s, %s: %v\n%s", layout, name, err, diff)
			}
		}
	}
}

func TestScanningRefusesWhatItCannotBound(t *testing.T) {
	for data, want := range map[string]string{
		"<html>":       "not an index",
		`{"entries": `: "not an index",
		`{"entries": {"demo": [` + strings.Repeat("{},", maxReleases) + "{}]}}":    "limit of 20000 releases",
		"entries:\n  demo:\n  - urls: [" + strings.Repeat("a,", maxParsed) + "]\n": "limit of 256 KiB",
		"entries:\n  demo:\n  - urls: [\n":                                         "not valid",
	} {
		if _, err := scanIndex([]byte(data), "demo"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", data, err, want)
		}
	}
}
