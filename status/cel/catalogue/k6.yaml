- apiVersion: k6.io/v1alpha1
  kinds: [TestRun, K6]
  failed: status.?stage.orValue('') == 'error'
  current: status.?stage.orValue('') == 'finished'
  message: "'its stage is ' + status.stage"
