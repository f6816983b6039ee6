package record

import (
	"context"
	"time"

	"github.com/settle/settle/internal/cluster"
)

// answerTime is how long a write of the lock or the record may go on after its run has been told to stop.
const answerTime = 5 * time.Second

// finishing starts a write only while ctx lasts, and then lets it outlast ctx.
func finishing(ctx context.Context, write func(context.Context) error) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	ctx, cancel := outlast(ctx)
	defer cancel()
	return write(ctx)
}

// outlast returns a context that ends a few seconds after ctx, and for the same cause. The server may carry out a write whose
// sender has hung up. A run that did not hear of it would leave its lock held, or its record saying that it is in progress.
func outlast(ctx context.Context) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		_ = cluster.Pause(longer, answerTime) // It ends early only when the write has.
		cancel(context.Cause(ctx))
	})
	return longer, func() {
		stop()
		cancel(nil)
	}
}
