package settle

import (
	"context"

	"github.com/settle/settle/internal/deploy"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/source"
)

// Staged is an apply that has ended before its prune. It holds no lock, and needs no closing: if it
// is dropped, or the process dies, the app's next apply prunes. It is safe for concurrent use.
//
// Prune and Undo each have the apply's timeout anew, and send their events to its OnEvent.
// Both are refused if another run has written the app's record since.
type Staged struct{ staged *deploy.Staged }

// Stage is [Client.ApplyFrom] for an app that succeeds or fails together with others. It decides and checks its prune as
// usual, but leaves that, and the retiring of another tool's record, to [Staged.Prune]. The Staged is never nil.
func (c *Client) Stage(ctx context.Context, from source.Source, options ApplyOptions) (*Staged, error) {
	staged, err := deploy.Stage(ctx, from, c.resolveApply(options))
	return &Staged{staged}, err
}

// StageChange is [Client.Stage] for a change that was prepared. It refuses a delete.
func (c *Client) StageChange(ctx context.Context, change *Change, options ApplyChangeOptions) (*Staged, error) {
	staged, err := deploy.StageChange(ctx, change.content(), c.resolveChange(options))
	return &Staged{staged}, err
}

// Result is all that has been done so far, by Prune and Undo too. Of an Undo it has RolledBackTo and the warnings.
func (s *Staged) Result() *Result { return s.staged.Result() }

// Changed reports whether the apply began to write, even if it then failed.
func (s *Staged) Changed() bool { return s.staged.Changed() }

// Installed reports whether the apply made the app, and found none of its objects in the cluster
// but Namespaces and CRDs. Deleting such an app loses nothing that was there before.
func (s *Staged) Installed() bool { return s.staged.Installed() }

// Deletions returns the objects that the apply has left for Prune to delete.
func (s *Staged) Deletions() []manifest.Ref { return s.staged.Deletions() }

// Prune removes what the app no longer has. It renders nothing, runs no hook, and deletes no more than the apply
// decided to. With nothing left to remove it makes no request. It is refused if the apply failed or was undone.
func (s *Staged) Prune(ctx context.Context) error { return s.staged.Prune(ctx) }

// Undo does what [ApplyOptions.RollbackOnFailure] does, whether or not the apply failed. It does nothing if that changed
// nothing, and only warns if there is no good revision to return to. Objects that moved between apps go back, in whichever
// order the apps are undone. For that it may apply the current revision of an app that it took objects from.
// An app that runs plans cannot be rolled back, so it gets nothing back.
func (s *Staged) Undo(ctx context.Context) error { return s.staged.Undo(ctx) }
