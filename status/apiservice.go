package status

func judgeAPIService(_ Subject, service *withConditions) Verdict {
	available := service.Status.Conditions.get("Available")
	switch {
	case available.holds():
		return Verdict{State: Ready, Reason: "Available"}
	case available.fails():
		return Verdict{}.troubledBy(Trouble{Class: Passing, Cause: APIUnavailable, Message: withDetail("its backend is not available", available.Message)})
	}
	return awaiting("NotAvailable", "waiting to be available")
}
