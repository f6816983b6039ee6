// Package plan describes ordered work: a plan has phases, a phase has steps, and a step has tasks.
//
// A plan is only a description. It compiles to the same graph as any other input, so its objects
// get the same ordering, verdicts and diagnosis. Run one with source.Plan and Client.ApplyFrom.
package plan

import "github.com/settle/settle/manifest"

// Plan is a named operation, such as deploy or backup.
type Plan struct {
	Name string `json:"name"`
	// Parallel starts all the phases together. Otherwise each waits for the one before.
	Parallel bool    `json:"parallel,omitempty"`
	Phases   []Phase `json:"phases,omitempty"`
}

// Phase is a group of steps.
type Phase struct {
	Name string `json:"name"`
	// Parallel starts all the steps together. Otherwise each waits for the one before.
	Parallel bool   `json:"parallel,omitempty"`
	Steps    []Step `json:"steps,omitempty"`
}

// Step is complete when all its tasks are. A task starts once the one before has
// made its writes, without waiting for readiness. A complete step is not checked again.
type Step struct {
	Name  string `json:"name"`
	Tasks []Task `json:"tasks,omitempty"`
}

// Task is one piece of work. At most one of its fields after Name is set; with none, it does nothing.
type Task struct {
	Name string `json:"name"`
	// Apply writes these objects and waits until they are ready.
	Apply []manifest.Object `json:"apply,omitempty"`
	// Delete removes those of these objects that the app has, and waits until they are gone.
	Delete []manifest.Object `json:"delete,omitempty"`
	// Pipe keeps files that a pod makes.
	Pipe *Pipe `json:"pipe,omitempty"`
	// Plan runs another plan, whose failure fails this one.
	Plan *Plan `json:"plan,omitempty"`
	// Fail ends the plan, with this text as the reason.
	Fail string `json:"fail,omitempty"`
}

// Pipe starts a pod, waits until it is ready, copies files out of it into Secrets or ConfigMaps, and deletes it.
type Pipe struct {
	Pod manifest.Object `json:"pod"`
	// Container stays running, sees the files, and has a cat command.
	Container string     `json:"container"`
	Files     []PipeFile `json:"files"`
}

// PipeFile is one file to keep. It may be up to 1 MiB.
type PipeFile struct {
	Path string `json:"path"`
	// Env makes one entry of each KEY=VALUE line. Otherwise the file is one entry, under its base name.
	Env bool `json:"env,omitempty"`
	// Into is a Secret or ConfigMap with no data yet.
	Into manifest.Object `json:"into"`
}
