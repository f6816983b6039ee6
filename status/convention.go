package status

// Convention judges a custom resource that has no rule of its own.
func Convention(Subject) Verdict { return Verdict{State: Progressing} }
