package write

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/settle/settle/internal/cluster"
)

// An object that keeps changing hands between two requests is given up on. The pauses add up to some 3 seconds.
const maxRaces = 8

// An apply that carries the live version loses to every status that a controller writes meanwhile, as during a rollout.
// So it is tried more often, with pauses that add up to some 20 seconds.
const maxApplies = 16

// errRaced means that the object is not the one, or not in the state, that the job assumed.
var errRaced = errors.New("someone else keeps changing or recreating it")

// retryRaces repeats a write for as long as it returns errRaced, up to this many tries. Between two
// tries it pauses, and then has the object read again. Any error from that read ends it.
func retryRaces(ctx context.Context, tries int, write, readAgain func() error) error {
	for tried := 1; ; tried++ {
		if err := write(); !errors.Is(err, errRaced) || tried == tries {
			return err
		}
		// The first loss most often means only that the object was read a while ago.
		if tried > 1 {
			if err := cluster.Pause(ctx, cluster.Backoff(tried-1)); err != nil {
				return err
			}
		}
		if err := readAgain(); err != nil {
			return err
		}
	}
}

// asRace returns errRaced for the answer to a patch whose object has changed or gone since it was read.
func asRace(err error) error {
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return errRaced
	}
	return err
}
