package status

// Cause names a kind of trouble. The set is open: a custom resource's own reason is a Cause too.
type Cause string

// Causes that settle's own rules give.
const (
	// ImageMissing and ImageForbidden count at once, as no other object of a run can mend them.
	ImageMissing   Cause = "ImageMissing"
	ImageForbidden Cause = "ImageForbidden"
	// CrashLoop, OutOfMemory and CannotStart come with a [Crash], and are counted in crashes, not in time.
	CrashLoop   Cause = "CrashLoop"
	OutOfMemory Cause = "OutOfMemory"
	CannotStart Cause = "CannotStart"
	// Paused is for an object that someone paused although its manifest does not.
	Paused Cause = "Paused"
)
