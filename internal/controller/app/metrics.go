package app

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/settle/settle/internal/controller/api/v1alpha1"
)

var conditionTypes = []string{v1alpha1.Ready, v1alpha1.Reconciling, v1alpha1.Stalled}

var conditionGauges = promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{
	Name: "settle_app_condition",
	Help: "1 if the App's condition of this type is true, and otherwise 0.",
}, []string{"namespace", "name", "type"})

func setMetrics(key types.NamespacedName, status v1alpha1.AppStatus) {
	for _, conditionType := range conditionTypes {
		value := 0.0
		if meta.IsStatusConditionTrue(status.Conditions, conditionType) {
			value = 1
		}
		conditionGauges.WithLabelValues(key.Namespace, key.Name, conditionType).Set(value)
	}
}

func forgetMetrics(key types.NamespacedName) {
	for _, conditionType := range conditionTypes {
		conditionGauges.DeleteLabelValues(key.Namespace, key.Name, conditionType)
	}
}
