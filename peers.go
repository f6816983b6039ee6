package settle

import (
	"context"
	"time"

	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
)

// Peers lets apps that are deployed together cooperate. Each field is optional.
//
// The functions may block, which counts against the call's timeout, and an error from one refuses the run.
// The first two serve an apply and its diff, and are called again if another run changes the app meanwhile.
type Peers struct {
	// Claim is told of the objects that the rendered input may write, hooks and plans included, before any is read.
	Claim func(ctx context.Context, claims []Claim) error
	// MayTake is asked about each object of the input that is another app's member, and never about a stranger's.
	// If it agrees, the object moves: it keeps its UID, and loses the fields that only the other app set.
	// That app lets go of it without a warning when it next prunes, so it must not prune first: see [Client.Stage].
	// Until the object has moved, that app's diff shows it as deleted, and it counts against that app's MaxPrune.
	// A [Change] makes the moves that it was prepared with, and does not ask.
	MayTake func(ctx context.Context, object manifest.Ref, from report.AppRef) (bool, error)
	// BeforeWrite is called once, before the first write, even that of the lock. A run that writes nothing never calls it.
	BeforeWrite func(ctx context.Context) error

	// Since is the time after which no kind that the app relies on has come or changed: when the last app that it
	// needs stopped changing the cluster, or else when the whole run began. Calls share what the client has learnt
	// of the server's kinds since then. It defaults to the start of the call.
	Since time.Time
}

// Claim is an object that an app's input may write. It has its namespace, and must not be changed.
type Claim = report.Claim

// Expected is what other apps will have brought by the time that an app is applied. A [Change] that relies on it is
// refused until that has come. It holds what was rendered, so it misses a kind that is not listed here, such as one
// that an operator installs itself. Nothing detects that, and the next diff shows the rest.
type Expected struct {
	// CRDs count as served, also for a chart's capabilities. Objects of other kinds are ignored.
	CRDs       []manifest.Object
	Namespaces []string
}
