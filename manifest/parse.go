package manifest

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/settle/settle/internal/textfile"
	"github.com/settle/settle/internal/worker"
)

// Parse reads YAML documents, or JSON objects, arrays and streams, in UTF-8, UTF-16 or UTF-32.
// The name is the file that origins and errors give.
//
// Lists are flattened and empty documents are skipped. Each object needs an apiVersion, a kind, and a name or
// generateName; otherwise it is returned as written, with any status, even if another has the same name.
// A document that is still encrypted with SOPS is a fault, unless it is a SopsSecret.
// With an error, Parse still returns the objects of the documents that were sound.
func Parse(name string, data []byte) ([]Object, error) {
	objects, faults := parse(name, data)
	return objects, errors.Join(faults...)
}

func parse(name string, data []byte) ([]Object, []error) {
	if len(data) > MaxFileSize {
		return nil, []error{tooLarge(name)}
	}
	text, err := textfile.ToUTF8(data)
	if damage, ok := errors.AsType[*textfile.EncodingError](err); ok {
		return nil, []error{&Error{Origin: Origin{File: name, Line: damage.Line}, Message: damage.Message}}
	} else if err != nil {
		return nil, []error{err}
	}
	var expansion atomic.Int64
	return readEach(splitDocuments(unixLines(text)), func(d *document) ([]Object, []error) {
		p := parser{file: name, document: d, expansion: &expansion}
		p.parse()
		return p.objects, p.faults
	})
}

// readEach reads the inputs in parallel, and returns their objects and faults in order.
func readEach[T any](inputs []T, read func(T) ([]Object, []error)) ([]Object, []error) {
	objects := make([][]Object, len(inputs))
	faults := make([][]error, len(inputs))
	// Each worker takes many inputs, as a new goroutine's stack would have to grow for each.
	workers := min(len(inputs), runtime.GOMAXPROCS(0))
	var taken atomic.Int64
	err := worker.Each(context.Background(), workers, make([]struct{}, workers), func(context.Context, struct{}) error {
		for {
			i := int(taken.Add(1)) - 1
			if i >= len(inputs) {
				return nil
			}
			objects[i], faults[i] = read(inputs[i])
		}
	})
	if err != nil {
		return nil, []error{err}
	}
	return slices.Concat(objects...), slices.Concat(faults...)
}

func tooLarge(name string) error {
	return &Error{Origin: Origin{File: name}, Message: textfile.TooLargeError(MaxFileSize).Error() + "; split it into several files"}
}

// parser reads one document.
type parser struct {
	file     string
	document *document
	// expansion counts against MaxAliasExpansion for the whole file.
	expansion *atomic.Int64

	objects []Object
	faults  []error
}

func (p *parser) parse() {
	if looksLikeJSON(p.document.text) {
		p.parseJSON()
	} else {
		p.parseYAML()
	}
}

// origin takes a line of the document, counted from 1.
func (p *parser) origin(line int) Origin {
	return Origin{File: p.file, Line: p.document.line + line - 1}
}

func (p *parser) failf(line int, format string, args ...any) {
	p.faults = append(p.faults, &Error{Origin: p.origin(line), Message: fmt.Sprintf(format, args...)})
}

func (p *parser) failTooDeep(line int) {
	p.failf(line, "nested deeper than the limit of %d levels", MaxDepth)
}
