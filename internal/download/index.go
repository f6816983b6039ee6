package download

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"
	"golang.org/x/sync/semaphore"
)

var errNotIndex = errors.New("not a chart repository: its index.yaml is not an index")

// Indexes holds the indexes of repositories, so that each is fetched once. A failure is not kept.
// The zero value is ready to use, and it is safe for concurrent use.
type Indexes struct {
	slots sync.Map // of indexKey to *indexSlot
}

// indexKey has all that a request depends on, so that no client is given an index that it could not have fetched.
type indexKey struct {
	url       string
	from      repository
	plainHTTP bool
	caFile    string
}

type indexSlot struct {
	// fetching guards index. Unlike a mutex, it lets a caller give up while another downloads.
	fetching *semaphore.Weighted
	index    index
}

// index holds a repository's charts by name.
type index map[string]indexEntry

// indexEntry keeps its own fault, so that one broken chart does not matter to the others.
type indexEntry struct {
	releases []release
	err      error
}

// release is one version of a chart in a repository's index.
type release struct {
	Version string   `yaml:"version"`
	Digest  string   `yaml:"digest"`
	URLs    []string `yaml:"urls"`
}

// index returns a repository's index. For a guest it may have only the named chart.
func (c Client) index(ctx context.Context, address *url.URL, from repository, name string) (index, error) {
	slot := &indexSlot{fetching: semaphore.NewWeighted(1)}
	if c.Indexes != nil && c.Guest == nil {
		key := indexKey{url: address.String(), from: from, plainHTTP: c.PlainHTTP, caFile: c.CAFile}
		shared, _ := c.Indexes.slots.LoadOrStore(key, slot)
		slot = shared.(*indexSlot)
	}
	if err := slot.fetching.Acquire(ctx, 1); err != nil {
		return nil, failure(address.String(), err)
	}
	defer slot.fetching.Release(1)
	if slot.index != nil {
		return slot.index, nil
	}
	data, err := c.get(ctx, address, from, true)
	if err != nil {
		return nil, err
	}
	if c.Guest != nil && len(data) > maxParsed {
		slot.index, err = scanIndex(data, name)
	} else {
		slot.index, err = parseIndex(data)
	}
	return slot.index, failure(address.JoinPath("..").String(), err)
}

func parseIndex(data []byte) (index, error) {
	var document struct {
		Entries map[string]yaml.Node `yaml:"entries"`
	}
	if err := yaml.Unmarshal(data, &document); err != nil || document.Entries == nil {
		return nil, errNotIndex
	}
	parsed := index{}
	for name, node := range document.Entries {
		var releases []release
		err := node.Decode(&releases)
		releases = slices.DeleteFunc(releases, func(r release) bool { return len(r.URLs) == 0 })
		parsed[name] = indexEntry{releases: releases, err: err}
	}
	return parsed, nil
}

func (i index) find(name, version string) (release, error) {
	entry, found := i[name]
	if !found {
		return release{}, fmt.Errorf("the repository has no chart named %q", name)
	}
	if entry.err != nil {
		return release{}, fmt.Errorf("the index entry of %q: %w", name, entry.err)
	}
	var versions []string
	for _, r := range entry.releases {
		versions = append(versions, r.Version)
	}
	chosen, err := chooseVersion(versions, version)
	if err != nil {
		return release{}, fmt.Errorf("chart %q: %w", name, err)
	}
	return entry.releases[slices.Index(versions, chosen)], nil
}
