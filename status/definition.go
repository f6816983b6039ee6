package status

// judgeDefinition judges a CustomResourceDefinition.
func judgeDefinition(_ Subject, definition *withConditions) Verdict {
	conditions := definition.Status.Conditions
	if names := conditions.get("NamesAccepted"); names.fails() {
		// This is not certain: the condition names no generation, so it may be about names that were just corrected.
		return Verdict{}.troubledBy(Trouble{Class: Suspect, Cause: NameConflict, Message: withDetail("its names were not accepted", names.Message)})
	}
	if conditions.get("Established").holds() {
		return Verdict{State: Ready, Reason: "Established"}
	}
	return awaiting("NotEstablished", "waiting to be established")
}
