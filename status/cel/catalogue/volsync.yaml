# Between runs, Synchronizing is False and its reason says what is awaited. Only a manual run is waited for.
- apiVersion: volsync.backube/v1alpha1
  kinds: [ReplicationSource, ReplicationDestination]
  failed: self.condition('Synchronizing').reason == 'Error'
  failureClass: suspect
  current: >-
    self.condition('Synchronizing').status != '' &&
    spec.?trigger.manual.optMap(run, run == status.?lastManualSync.orValue('')).orValue(true)
  message: self.condition('Synchronizing').message
