package download

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"go.yaml.in/yaml/v3"
)

const (
	// maxParsed bounds the text that is parsed at once for a guest. A parsed document can take a hundred times the memory of its text.
	maxParsed   = 256 << 10
	maxReleases = 20_000
)

// scanIndex reads only one chart's releases from a large index, one at a time. It relies on the layout that programs write.
func scanIndex(data []byte, name string) (index, error) {
	var entry indexEntry
	add := func(text []byte) error {
		switch {
		case len(text) > maxParsed:
			return fmt.Errorf("a release of %q takes more than the limit of %d KiB in the index", name, maxParsed>>10)
		case len(entry.releases) == maxReleases:
			return fmt.Errorf("%q has more than the limit of %d releases", name, maxReleases)
		}
		var r release
		var err error
		if json.Valid(text) {
			err = json.Unmarshal(text, &r)
		} else {
			err = yaml.Unmarshal(text, &r)
		}
		if err != nil {
			return fmt.Errorf("the index entry of %q has a release that is not valid", name)
		}
		r.URLs = slices.Clone(r.URLs[:min(len(r.URLs), 1)])
		entry.releases = append(entry.releases, r)
		return nil
	}
	scan := scanYAML
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		scan = scanJSON
	}
	if err := scan(data, name, add); err != nil {
		return nil, err
	}
	if len(entry.releases) == 0 {
		return index{}, nil
	}
	entry.releases = slices.DeleteFunc(entry.releases, func(r release) bool { return len(r.URLs) == 0 })
	return index{name: entry}, nil
}

// scanYAML goes by indentation, and gives add each item of the chart's list without its dash.
func scanYAML(data []byte, name string, add func([]byte) error) error {
	_, entries, found := bytes.Cut(data, []byte("\nentries:"))
	if !found {
		if entries, found = bytes.CutPrefix(data, []byte("entries:")); !found {
			return errNotIndex
		}
	}
	var item []byte
	finish := func() error {
		if len(item) == 0 {
			return nil
		}
		defer func() { item = item[:0] }()
		return add(item)
	}
	// The depths are those of the charts' names, and of the dashes of the wanted chart. They are 0 until they are known.
	var nameDepth, dashDepth int
	isWanted := false
	for line := range bytes.Lines(entries) {
		content := bytes.TrimSpace(line)
		depth := len(line) - len(bytes.TrimLeft(line, " "))
		isDash := bytes.HasPrefix(content, []byte("- ")) || string(content) == "-"
		switch {
		case len(content) == 0 || content[0] == '#' && depth <= dashDepth:
			continue
		case depth == 0:
			return finish()
		case (nameDepth == 0 || depth == nameDepth) && !isDash:
			if isWanted {
				return finish()
			}
			nameDepth = depth
			key, _, _ := bytes.Cut(content, []byte(":"))
			isWanted = string(bytes.Trim(key, `"'`)) == name
		case isWanted && isDash && (dashDepth == 0 || depth == dashDepth):
			if err := finish(); err != nil {
				return err
			}
			dashDepth = depth
			item = append(item, line...)
			item[depth] = ' '
		case isWanted:
			item = append(item, line...)
		}
	}
	return finish()
}

func scanJSON(data []byte, name string, add func([]byte) error) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if seek(decoder, "entries") != nil {
		return errNotIndex
	}
	err := seek(decoder, name)
	if errors.Is(err, io.EOF) {
		return nil
	}
	if start, _ := decoder.Token(); err != nil || start != json.Delim('[') {
		return errNotIndex
	}
	for decoder.More() {
		var item json.RawMessage
		if decoder.Decode(&item) != nil {
			return errNotIndex
		}
		if err := add(item); err != nil {
			return err
		}
	}
	return nil
}

// seek enters an object, and stops before the value of a key. It returns [io.EOF] if the object has no such key.
func seek(decoder *json.Decoder, key string) error {
	if start, _ := decoder.Token(); start != json.Delim('{') {
		return errNotIndex
	}
	for decoder.More() {
		if found, _ := decoder.Token(); found == key {
			return nil
		}
		if decoder.Decode(&json.RawMessage{}) != nil {
			return errNotIndex
		}
	}
	return io.EOF
}
