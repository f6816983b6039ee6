package kustomize

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml/merge2"
	"sigs.k8s.io/yaml"

	"github.com/settle/settle/internal/download"
	"github.com/settle/settle/internal/sops"
	"github.com/settle/settle/internal/textfile"
	"github.com/settle/settle/internal/yamlsyntax"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/source"
	"github.com/settle/settle/source/helm"
)

// chartValues are the files that kustomize would give to helm. The first is valuesFile, or else the chart's own values.yaml.
type chartValues struct {
	// names are fit for messages.
	names    []string
	contents map[string][]byte
}

// readValues reads the files that the kustomization names.
func (in *inflater) readValues(c chart) (chartValues, error) {
	values := chartValues{contents: map[string][]byte{}}
	files := c.AdditionalValuesFiles
	if c.ValuesFile == "" || c.ValuesMerge == "replace" && len(c.ValuesInline) > 0 {
		values.names = []string{"values.yaml of " + c.Name}
	} else {
		files = append([]string{c.ValuesFile}, files...)
	}
	for _, file := range files {
		name, data, err := in.readValuesFile(c, file)
		if err != nil {
			return values, err
		}
		// The first file is merged with valuesInline, so it needs a name of its own if it is given again.
		if _, repeated := values.contents[name]; repeated {
			name += " (again)"
		}
		values.names = append(values.names, name)
		values.contents[name] = data
	}
	return values, nil
}

func (in *inflater) readValuesFile(c chart, file string) (name string, data []byte, err error) {
	dir := filepath.Dir(c.file)
	switch {
	case download.IsURL(file) && in.held != nil:
		return "", nil, errRemote(file)
	case download.IsURL(file):
		name = download.Redact(file)
		data, err = download.Client{PlainHTTP: in.options.PlainHTTP, CAFile: in.options.CAFile}.Get(in.ctx, file)
	default:
		file = textfile.PathFrom(dir, file)
		name = in.shown(file)
		if !in.isWithin(dir, file) {
			return name, nil, fmt.Errorf("%q is not in or below the kustomization's folder, as kustomize requires; move it there", name)
		}
		data, err = in.read(file)
		err = download.PathError(name, err)
	}
	if err != nil {
		return name, nil, err
	}
	target := in.target
	if !in.isLocal(c.file) {
		target.Decrypter = sops.Packaged{}
	}
	data, err = target.Decrypt(in.ctx, name, data)
	return name, data, err
}

// complete makes the first file, from the chart's own values if need be, and from valuesInline.
func (v chartValues) complete(ctx context.Context, c chart, from source.Source) (err error) {
	name := v.names[0]
	if _, given := v.contents[name]; !given {
		if v.contents[name], err = helm.DefaultValues(ctx, from); err != nil {
			return err
		}
	}
	if len(c.ValuesInline) > 0 {
		v.contents[name], err = c.mergeInline(name, v.contents[name])
	}
	return err
}

// mergeInline uses kustomize's merge, which is not Helm's: a null removes a key from the file, so that the chart's default returns.
func (c chart) mergeInline(name string, data []byte) ([]byte, error) {
	if c.ValuesMerge == "replace" {
		return yaml.Marshal(c.ValuesInline)
	}
	data, err := textfile.Clean(data)
	if err == nil {
		err = new(aliasCheck).text(string(data))
	}
	if err != nil {
		return nil, download.PathError(name, err)
	}
	file, err := kyaml.Parse(string(data))
	if errors.Is(err, io.EOF) {
		return yaml.Marshal(c.ValuesInline)
	}
	if err != nil {
		line, message := yamlsyntax.Explain(string(data), err)
		return nil, &manifest.Error{Origin: manifest.Origin{File: name, Line: line}, Message: message}
	}
	merged, err := c.mergeNodes(file)
	if err != nil {
		// kustomize's error quotes values.
		return nil, fmt.Errorf("%s cannot be merged with valuesInline; where one has a map or a list, the other must too, and no key may be repeated", name)
	}
	return yaml.Marshal(merged)
}

func (c chart) mergeNodes(file *kyaml.RNode) (map[string]any, error) {
	inline, err := kyaml.FromMap(c.ValuesInline)
	if err != nil {
		return nil, err
	}
	winner, loser := inline, file
	if c.ValuesMerge == "merge" {
		winner, loser = file, inline
	}
	merged, err := merge2.Merge(winner, loser.Copy(), kyaml.MergeOptions{})
	if err != nil {
		return nil, err
	}
	return merged.Map()
}
