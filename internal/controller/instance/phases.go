package instance

import (
	"github.com/settle/settle/internal/controller/api/kudo"
	"github.com/settle/settle/report"
)

// The lengths of paths: plan, phase, step.
const (
	phaseDepth = 2
	stepDepth  = 3
)

// phasesFrom takes a run's tree, which has each parent before its children. A child's plan is left out, as the step that runs it stands for it.
func phasesFrom(steps []report.Step) []kudo.PhaseStatus {
	var phases []kudo.PhaseStatus
	for _, step := range steps {
		name := step.Path[len(step.Path)-1]
		switch len(step.Path) {
		case phaseDepth:
			phases = append(phases, kudo.PhaseStatus{Name: name, Status: kudo.Status(step.Status)})
		case stepDepth:
			phase := &phases[len(phases)-1]
			phase.Steps = append(phase.Steps, kudo.StepStatus{Name: name, Status: kudo.Status(step.Status)})
		}
	}
	return phases
}

// editAll visits each phase and each step.
func editAll(phases []kudo.PhaseStatus, edit func(status *kudo.Status, message *string)) {
	for i := range phases {
		phase := &phases[i]
		edit(&phase.Status, &phase.Message)
		for j := range phase.Steps {
			edit(&phase.Steps[j].Status, &phase.Steps[j].Message)
		}
	}
}

func setAll(phases []kudo.PhaseStatus, to kudo.Status) {
	editAll(phases, func(status *kudo.Status, message *string) {
		*status = to
		*message = ""
	})
}

// stopSteps is for a plan that is no longer running.
func stopSteps(phases []kudo.PhaseStatus) {
	editAll(phases, func(status *kudo.Status, _ *string) {
		if *status == kudo.InProgress {
			*status = kudo.Pending
		}
	})
}

// blame gives the plan's status and message to the step that failed.
func blame(phases []kudo.PhaseStatus, p progress) {
	if len(p.failedStep) < stepDepth {
		return
	}
	for i := range phases {
		phase := &phases[i]
		for j := range phase.Steps {
			if step := &phase.Steps[j]; phase.Name == p.failedStep[phaseDepth-1] && step.Name == p.failedStep[stepDepth-1] {
				phase.Status = p.status
				step.Status = p.status
				step.Message = p.message
			}
		}
	}
}
