package sops

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/internal/textfile"
)

// encryptedValues returns, sorted, the values that a file holds more often once it is decrypted than before.
// That leaves out those in clear, whichever of SOPS's settings left them so.
func encryptedValues(f format, encrypted, plain []byte) []string {
	before, after := tally{}, tally{}
	if f == binaryFormat {
		after.addBinary(plain)
	} else {
		before.addFile(f, encrypted)
		after.addFile(f, plain)
	}
	return after.beyond(before)
}

// beyond returns, sorted, the values that can be masked and that are counted more often than before. It drops the others.
func (t tally) beyond(before tally) []string {
	maps.DeleteFunc(t, func(value string, count int) bool {
		// Masking every "true" would hide no secret. What is not text could not be stored as JSON.
		return count <= before[value] || value == "true" || value == "false" || strings.TrimSpace(value) == "" || !utf8.ValidString(value)
	})
	return slices.Sorted(maps.Keys(t))
}

// tally counts values, in each form in which a template may print them.
type tally map[string]int

func (t tally) addFile(f format, text []byte) {
	t.addComments(string(text))
	if f == dotenvFormat || f == iniFormat {
		t.addSettings(withoutSettingsMetadata(f, string(text)))
		return
	}
	for _, document := range documentsOf(text) {
		delete(document, metadataKey)
		t.addDocument(document)
	}
}

// addBinary also looks inside, since SOPS takes any file for binary whose extension it does not know, such as values.yaml.enc.
func (t tally) addBinary(data []byte) {
	if !utf8.Valid(data) {
		encoded := base64.StdEncoding.EncodeToString(data)
		t[encoded]++
		t[wrapAsKustomize(encoded)]++
	}
	text := textfile.Decode(data)
	t.addText(string(text))
	t.addSettings(string(text))
	for _, document := range documentsOf(text) {
		t.addDocument(document)
	}
}

func wrapAsKustomize(encoded string) string {
	const width = 70
	var wrapped strings.Builder
	for line := range slices.Chunk([]byte(encoded), width) {
		wrapped.Write(line)
		wrapped.WriteByte('\n')
	}
	return wrapped.String()
}

// addDocument leaves out what identifies a Kubernetes object, as every report has to name it.
func (t tally) addDocument(document map[string]any) {
	if metadata, isMap := document["metadata"].(map[string]any); isMap && document["kind"] != nil {
		delete(document, "apiVersion")
		delete(document, "kind")
		delete(metadata, "name")
		delete(metadata, "namespace")
	}
	t.add(document)
}

func (t tally) add(value any) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for key, field := range value {
			t.add(field)
			t.addInline(key, field)
		}
	case map[any]any:
		for _, field := range value {
			t.add(field)
		}
	case []any:
		for _, item := range value {
			t.add(item)
		}
	case string:
		t.addText(value)
	case time.Time:
		t[value.Format(time.RFC3339Nano)]++
	case int, int64, uint64, float64, json.Number:
		t.addNumber(fmt.Sprint(value))
	default:
		t[fmt.Sprint(value)]++
	}
}

// addText allows for a template that indents the value's lines, or quotes it as YAML does.
func (t tally) addText(value string) {
	t[value]++
	if strings.Contains(value, "'") {
		t[strings.ReplaceAll(value, "'", "''")]++
	}
	for line := range strings.Lines(value) {
		line = strings.TrimSpace(line)
		// A masker looks for the longer lines by itself.
		if line != value && !text.IsShort(line) && len(line) < text.ShortestLine {
			t[line]++
		}
	}
}

// addNumber allows for Helm, which reads every number as a float, and prints 12345678 as 1.2345678e+07.
func (t tally) addNumber(written string) {
	t[written]++
	if number, err := strconv.ParseFloat(written, 64); err == nil {
		t[strconv.FormatFloat(number, 'f', -1, 64)]++
		t[strconv.FormatFloat(number, 'g', -1, 64)]++
	}
}

// addComments is for a file that is deployed whole. SOPS encrypts comments too.
func (t tally) addComments(text string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if comment := strings.TrimLeft(line, "#; "); comment != line && comment != "" {
			t[line]++
		}
	}
}

// addSettings reads dotenv and INI. A value counts with its quotes and without, as programs differ in whether they keep them.
func (t tally) addSettings(text string) {
	for _, value := range longValue().FindAllString(text, -1) {
		t.addText(strings.Trim(value, `"`))
	}
	for line := range strings.Lines(longValue().ReplaceAllString(text, "")) {
		_, value, _ := strings.Cut(line, "=")
		value = strings.TrimSpace(value)
		t[value]++
		t[strings.Trim(value, "\"'`")]++
	}
}

func withoutSettingsMetadata(f format, text string) string {
	heading := "\n" + metadataKey + "_"
	if f == iniFormat {
		heading = "\n[" + metadataKey + "]"
	}
	settings, _, _ := strings.Cut(text, heading)
	return settings
}
