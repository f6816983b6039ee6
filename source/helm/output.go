package helm

import (
	"errors"
	"fmt"
	"strings"

	"github.com/settle/settle/internal/fault"
	"github.com/settle/settle/internal/helmformat"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/internal/textfile"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/source"
)

// output gathers what a chart renders.
type output struct {
	source.Input
	errs []error
}

func (o *output) finish(err error) (source.Input, error) {
	return o.Input, errors.Join(append(o.errs, err)...)
}

func (o *output) warnf(format string, args ...any) {
	o.Warnings = append(o.Warnings, text.Line(fmt.Sprintf(format, args...)))
}

// addFile adds a file of a crds folder, which is not a template.
func (o *output) addFile(file string, data []byte) {
	data, err := textfile.Clean(data)
	if err != nil {
		o.errs = append(o.errs, fmt.Errorf("%s: %w", file, err))
		return
	}
	if objects, err := manifest.Parse(file, data); err == nil {
		o.Objects = append(o.Objects, objects...)
		return
	}
	for _, d := range helmformat.Split(string(data)) {
		objects, faults := o.parse(file, d.Text)
		o.Objects = append(o.Objects, objects...)
		for _, f := range faults {
			f.Origin.Line += d.Line - 1
			o.errs = append(o.errs, f)
		}
	}
}

// addTemplate adds a template's rendered text, whose lines are not those of the file.
func (o *output) addTemplate(file, rendered string) {
	for _, d := range helmformat.Split(rendered) {
		objects, faults := o.parse(file, d.Text)
		for _, object := range objects {
			o.add(object)
		}
		for _, f := range faults {
			if f.Origin.Line > 0 {
				f.Message = fmt.Sprintf("line %d of the rendered text: %s", f.Origin.Line+d.Line-1, f.Message)
				f.Origin.Line = 0
			}
			o.errs = append(o.errs, f)
		}
	}
}

// parse reads one document, and accepts a repeated key as Helm does.
func (o *output) parse(file, document string) ([]manifest.Object, []*manifest.Error) {
	objects, repeated, err := helmformat.Parse(file, document)
	if err == nil && len(repeated) > 0 {
		o.warnf("%s: repeats %s; as in Helm, the last value counts", file, strings.Join(repeated, ", "))
	}
	for i := range objects {
		objects[i].Origin.Line = 0
	}
	return objects, fault.InFile(file, err)
}

// add sets the tests apart, and drops the hooks that Helm drops because it does not know them.
func (o *output) add(object manifest.Object) {
	events := helmformat.HookEvents(object)
	if events == nil {
		o.Objects = append(o.Objects, object)
		return
	}
	var isDeployed, isTest bool
	for _, event := range events {
		if helmformat.IsTestEvent(event) {
			isTest = true
			continue
		}
		switch event {
		case "test-failure":
			// Helm has not run these since version 2.
		case "pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-rollback", "post-rollback", "pre-delete", "post-delete":
			isDeployed = true
		default:
			o.warnf("%s: %s is left out, as in Helm, because %q is not a known %s", object.Origin, object.Ref(), event, helmformat.HookAnnotation)
			return
		}
	}
	switch {
	case isDeployed:
		o.Objects = append(o.Objects, object)
	case isTest:
		o.Tests = append(o.Tests, object)
	}
}
