package write

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/kube"
)

const (
	// largeObject is the bytes of text from which an object's copies take memory that matters.
	largeObject = 128 << 10
	// maxLargeWrites bounds those that are under way, as each holds its request, the connection's buffer and the answer.
	maxLargeWrites = 6
)

// largeWrites gives turns to the writes of large objects. The zero value is ready to use.
type largeWrites struct {
	start sync.Once
	slots chan struct{}
}

// await returns a function that ends the turn, and may be called more than once.
func (l *largeWrites) await(ctx context.Context) (func(), error) {
	l.start.Do(func() { l.slots = make(chan struct{}, maxLargeWrites) })
	select {
	case l.slots <- struct{}{}:
		return sync.OnceFunc(func() { <-l.slots }), nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// send is one server-side apply, which spares memory if the object is large.
func (w *Writer) send(ctx context.Context, job Job, object *unstructured.Unstructured, force bool) (*unstructured.Unstructured, error) {
	if kube.TextSize(object.Object) < largeObject {
		return w.sendNow(ctx, job, object, force)
	}
	endTurn, err := w.large.await(ctx)
	if err != nil {
		return nil, err
	}
	defer endTurn()
	// A write that must be tried again gives way, as it may be waiting for a webhook that a later write mends.
	onDelay := job.OnDelay
	job.OnDelay = func(cause *Error) {
		endTurn()
		if onDelay != nil {
			onDelay(cause)
		}
	}
	answer, err := w.sendNow(ctx, job, object, force)
	if answer != nil {
		shareText(answer.Object, object.Object)
	}
	return answer, err
}

// shareText returns the server's answer with each string that it repeats replaced by the one that was sent.
// A run keeps both objects to its end, and would otherwise hold their data twice.
func shareText(answer, sent any) any {
	switch answer := answer.(type) {
	case string:
		if answer == sent {
			return sent
		}
	case map[string]any:
		fields, _ := sent.(map[string]any)
		for key, value := range fields {
			if repeated, found := answer[key]; found {
				answer[key] = shareText(repeated, value)
			}
		}
	case []any:
		items, _ := sent.([]any)
		for i := range min(len(answer), len(items)) {
			answer[i] = shareText(answer[i], items[i])
		}
	}
	return answer
}
