package manifest

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/settle/settle/internal/textfile"
)

// Parse reads YAML documents, or JSON objects, arrays and streams, in UTF-8, UTF-16 or UTF-32.
// The name is the file that origins and errors give.
//
// Lists are flattened and empty documents are skipped. Each object needs an apiVersion, a kind, and a name or
// generateName; otherwise it is returned as written, with any status, even if another has the same name.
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
	}
	documents := splitDocuments(unixLines(string(text)))
	parsers := make([]parser, len(documents))
	var expansion atomic.Int64
	for i, d := range documents {
		parsers[i] = parser{file: name, document: d, expansion: &expansion}
	}
	batches := batch(parsers)
	inParallel(len(batches), func(i int) { parseBatch(batches[i]) })

	objects := make([]Object, 0, len(documents))
	var faults []error
	for _, p := range parsers {
		objects = append(objects, p.objects...)
		faults = append(faults, p.faults...)
	}
	return objects, faults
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

// inParallel calls work for each index below n.
func inParallel(n int, work func(i int)) {
	var next atomic.Int64
	drain := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			work(i)
		}
	}
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		workers.Go(drain)
	}
	drain()
	workers.Wait()
}
