# Ready stays True on the previous model when a new one cannot be loaded.
- apiVersion: serving.kserve.io/v1beta1
  kind: InferenceService
  inProgress: status.?modelStatus.transitionStatus.orValue('') == 'InProgress' && self.condition('Stopped').status != 'True'
  failed: status.?modelStatus.transitionStatus.orValue('') in ['BlockedByFailedLoad', 'InvalidSpec']
  failureClass: suspect
  message: status.modelStatus.?lastFailureInfo.message.orValue('the model is ' + status.modelStatus.transitionStatus)

- apiVersion: serving.kserve.io/v1alpha1
  kinds: [ServingRuntime, ClusterServingRuntime, ClusterStorageContainer]
  current: "true"
