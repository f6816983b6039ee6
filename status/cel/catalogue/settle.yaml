# A request that the status has yet to echo makes its conditions out of date, as a new generation does.
# Ready is False without Stalled while the controller expects the trouble to end, so only Stalled is a failure.
- apiVersion: settle.dev/v1alpha1
  kind: App
  inProgress: >-
    status.?observedGeneration.orValue(-1) != metadata.?generation.orValue(0) ||
    !(metadata.?annotations[?'settle.dev/requested-at'].orValue('') in ['', status.?lastHandledRequest.orValue('')])
  failed: self.condition('Stalled').status == 'True'
  current: self.condition('Ready').status == 'True'
