package download

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/settle/settle/internal/textfile"
)

// Files reads files, pipes and URLs, each only once, since a pipe gives nothing the second time.
// It is safe for concurrent use.
type Files struct {
	Client Client
	// Stdin is what the name "-" reads.
	Stdin io.Reader

	reads sync.Map // of name to *reading
}

type reading struct {
	done chan struct{}
	data []byte
	err  error
}

// Read returns the content of a path, a URL or "-". The caller must not change it.
func (f *Files) Read(ctx context.Context, name string) ([]byte, error) {
	stored, started := f.reads.LoadOrStore(name, &reading{done: make(chan struct{})})
	r := stored.(*reading)
	if !started {
		// A read from a pipe cannot be cancelled, only left behind.
		go func() {
			defer close(r.done)
			if r.data, r.err = f.read(ctx, name); r.err != nil && IsURL(name) {
				f.reads.Delete(name)
			}
		}()
	}
	select {
	case <-r.done:
		return r.data, r.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (f *Files) read(ctx context.Context, name string) ([]byte, error) {
	if IsURL(name) {
		return f.Client.Get(ctx, name)
	}
	if name == "-" {
		if f.Stdin == nil {
			return nil, errors.New("standard input is not available")
		}
		data, err := textfile.ReadAll(f.Stdin, MaxSize)
		return data, PathError("standard input", err)
	}
	data, err := textfile.Read(name, MaxSize)
	return data, PathError(name, err)
}

// PathError words a file system's error as "NAME: what is wrong". It returns nil for nil.
func PathError(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, textfile.WithoutPath(err))
}
