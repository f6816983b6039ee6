// Package settle deploys to Kubernetes and returns when the deploy has really worked.
package settle

import "github.com/settle/settle/report"

// Event is [report.Event].
type Event = report.Event
