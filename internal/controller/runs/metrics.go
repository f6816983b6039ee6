package runs

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/settle/settle"
)

var durations = promauto.With(metrics.Registry).NewHistogramVec(prometheus.HistogramOpts{
	Name:    "settle_run_duration_seconds",
	Help:    "How long runs took, by the kind of their object, their operation and their outcome.",
	Buckets: []float64{0.1, 0.5, 1, 5, 15, 60, 300, 900},
}, []string{"kind", "operation", "outcome"})

// Measure counts a run that has ended, such as the "deploy" of an "App".
func Measure(kind, operation string, result *settle.Result) {
	durations.WithLabelValues(kind, operation, string(result.Outcome)).Observe(time.Duration(result.Took).Seconds())
}
