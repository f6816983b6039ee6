- apiVersion: monitoring.coreos.com/v1
  kinds: [Prometheus, PrometheusAgent, Alertmanager, ThanosRuler]
  failed: self.condition('Reconciled').status == 'False'
  failureClass: suspect
  message: "self.condition('Reconciled').status == 'False' ? self.condition('Reconciled').message : ''"

# These get a status only behind a feature gate, and only once something selects them.
- apiVersion: monitoring.coreos.com/v1
  kinds: [ServiceMonitor, PodMonitor, Probe, PrometheusRule, ScrapeConfig, AlertmanagerConfig]
  inProgress: status.?bindings.orValue([]).exists(b, b.condition('Accepted').status == 'False')
  current: "true"
