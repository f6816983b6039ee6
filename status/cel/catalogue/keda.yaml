# Ready turns False whenever metrics are lost for a moment, so no trouble here is fatal.
- apiVersion: keda.sh/v1alpha1
  kinds: [ScaledObject, ScaledJob]
  suspended: >-
    self.condition('Paused').status == 'True' &&
    metadata.?annotations.orValue({}).exists(key, key.startsWith('autoscaling.keda.sh/paused'))
  current: >-
    self.condition('Ready').status == 'True' && self.condition('Fallback').status != 'True' &&
    self.condition('HPAActive').status != 'False'
  message: "self.condition('Fallback').status == 'True' ? 'a trigger is failing, so the fallback replicas are in use' : ''"

- apiVersion: keda.sh/v1alpha1
  kinds: [TriggerAuthentication, ClusterTriggerAuthentication]
  current: "true"
