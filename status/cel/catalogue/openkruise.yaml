# A partition keeps some pods at the old revision on purpose.
- apiVersion: apps.kruise.io/v1alpha1
  kind: CloneSet
  suspended: spec.?updateStrategy.paused.orValue(false)
  current: >-
    has(status.observedGeneration) && status.?replicas.orValue(0) == spec.?replicas.orValue(1) &&
    status.?updatedReadyReplicas.orValue(0) >= status.?expectedUpdatedReplicas.orValue(spec.?replicas.orValue(1)) &&
    self.condition('FailedScale').status != 'True' && self.condition('FailedUpdate').status != 'True'

- apiVersion: apps.kruise.io/v1beta1
  kind: StatefulSet
  suspended: spec.?updateStrategy.rollingUpdate.paused.orValue(false)
  current: >-
    has(status.observedGeneration) && status.?readyReplicas.orValue(status.?updatedReadyReplicas.orValue(0)) >= spec.?replicas.orValue(1) &&
    status.?updatedReadyReplicas.orValue(0) >= spec.?replicas.orValue(1) - spec.?updateStrategy.rollingUpdate.partition.orValue(0)

- apiVersion: apps.kruise.io/v1alpha1
  kind: DaemonSet
  suspended: spec.?updateStrategy.rollingUpdate.paused.orValue(false)
  current: >-
    has(status.observedGeneration) && status.?numberAvailable.orValue(0) >= status.desiredNumberScheduled &&
    status.?updatedNumberScheduled.orValue(0) >= status.desiredNumberScheduled - spec.?updateStrategy.rollingUpdate.partition.orValue(0)

- apiVersion: apps.kruise.io/v1alpha1
  kind: AdvancedCronJob
  current: "true"
