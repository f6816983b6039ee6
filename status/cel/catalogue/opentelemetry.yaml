- apiVersion: opentelemetry.io/v1alpha1
  kind: Instrumentation
  current: "true"

# A sidecar collector has no pods of its own.
- apiVersion: opentelemetry.io/v1beta1
  kind: OpenTelemetryCollector
  current: >-
    spec.?mode.orValue('') == 'sidecar' ||
    self.condition('Ready').status != 'False' &&
    status.?scale.statusReplicas.optMap(r, r.split('/')[0] == r.split('/')[1] &&
      (r != '0/0' || spec.?replicas.orValue(0) == 0)).orValue(false)
  message: status.scale.statusReplicas + ' replicas ready'
