# Knative says Unknown while it works, and False when it has given up.
- apiVersion: serving.knative.dev/v1
  kinds: [Service, Configuration, Revision]
  failed: >-
    self.condition('Ready').status == 'False' &&
    (kind != 'Service' || self.condition('ConfigurationsReady').status == 'False')
  failureClass: suspect
  current: self.condition('Ready').status == 'True'
