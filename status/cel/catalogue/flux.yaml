# An OCI HelmRepository is only an address, and no controller reconciles it.
- apiVersion: source.toolkit.fluxcd.io/v1
  kind: HelmRepository
  failed: self.condition('Stalled').status == 'True' || self.condition('FetchFailed').status == 'True'
  failureClass: suspect
  current: >-
    self.condition('Reconciling').status != 'True' &&
    (self.condition('Ready').status == 'True' || self.condition('Ready').status == '' && spec.?type.orValue('') == 'oci')

# These lost their status in v1beta3.
- apiVersion: notification.toolkit.fluxcd.io/v1beta3
  kinds: [Alert, Provider]
  current: >-
    self.condition('Ready').status == 'True' ||
    self.condition('Ready').status == '' && !apiVersion.endsWith('/v1beta1') && !apiVersion.endsWith('/v1beta2')
