package journal

import (
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

// ShowsWaiting reports whether an event tells that its run waits for an object, or warns, as a run does that waits for a lock or a webhook.
func ShowsWaiting(event report.Event) bool {
	return event.Type == report.WarningEvent || event.State == status.Progressing || event.State == status.Terminating
}
