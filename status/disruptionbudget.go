package status

type disruptionBudget struct {
	Status struct {
		ObservedGeneration int64 `json:"observedGeneration"`
	} `json:"status"`
}

// judgeDisruptionBudget does not ask that disruptions be allowed: many budgets forbid them on purpose.
func judgeDisruptionBudget(s Subject, budget *disruptionBudget) Verdict {
	if controllerLags(s, budget.Status.ObservedGeneration) {
		return awaitingController()
	}
	return Verdict{State: Ready}
}
