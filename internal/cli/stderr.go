package cli

import (
	"io"
	"os"
	"regexp"
	"sync"
	"time"
)

// kustomizeNotice is a line that kustomize's library writes straight to [os.Stderr]. The source gives the same as a warning.
var kustomizeNotice = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`# Warning: '\w+' is deprecated\. .*\n`) })

// drainTime bounds the wait for the last words of libraries, as a program that one of them started may hold the pipe open.
const drainTime = 100 * time.Millisecond

// filterStderr passes on what libraries write to [os.Stderr], less kustomize's notices, until the function that it returns is called.
func filterStderr() (stop func()) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return func() {} // The notices are then shown twice.
	}
	stderr := os.Stderr
	os.Stderr = writer
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(withoutNotices{stderr}, reader) // Nowhere is left to report it.
	}()
	return func() {
		_ = writer.Close()
		select {
		case <-drained:
		case <-time.After(drainTime):
		}
	}
}

// withoutNotices needs no buffer, which would hold back a prompt: each notice is one short write, and a pipe keeps that whole.
type withoutNotices struct{ to io.Writer }

func (w withoutNotices) Write(data []byte) (int, error) {
	_, err := w.to.Write(kustomizeNotice().ReplaceAll(data, nil))
	return len(data), err
}

// unfilterStderr lasts until the function that it returns is called. client-go gives a credential plugin the [os.Stderr]
// of the moment when the client is made, and a plugin may prompt only on a terminal. No source is being read at that time.
func (in *invocation) unfilterStderr() (restore func()) {
	stderr, isFile := in.stderr.(*os.File)
	if !isFile {
		return func() {}
	}
	filtered := os.Stderr
	os.Stderr = stderr
	return func() { os.Stderr = filtered }
}
