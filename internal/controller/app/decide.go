package app

import "github.com/settle/settle/internal/controller/api/v1alpha1"

// facts are all that the next step depends on.
type facts struct {
	// digest is that of the current input. It is empty while that is being read, or cannot be.
	digest    string
	attempted v1alpha1.Attempt
	isWorking bool
	// isBackingOff says that it is too soon to try again after a failure or a repair.
	isBackingOff   bool
	mayHaveDrifted bool
}

// step is what to do next about an App.
type step string

const (
	wait      step = "wait"
	cancel    step = "cancel"
	deploy    step = "deploy"
	lookAgain step = "look for drift"
	repair    step = "repair"
)

func decide(f facts) step {
	isKnown := f.digest != ""
	isNew := isKnown && f.digest != f.attempted.Digest
	switch {
	case f.isWorking && isNew:
		return cancel
	case f.isWorking:
		return wait
	case isNew:
		return deploy
	}

	switch f.attempted.Outcome {
	case v1alpha1.Pending, v1alpha1.Running:
		// One that says Running with no work under way was cancelled, or its controller died.
		if isKnown {
			return deploy
		}
	case v1alpha1.Retrying:
		if isKnown && !f.isBackingOff {
			return deploy
		}
	case v1alpha1.Settled:
		if f.mayHaveDrifted && !f.isBackingOff {
			return lookAgain
		}
	case v1alpha1.Drifted:
		if !f.isBackingOff {
			return repair
		}
	}
	return wait
}
