# After a failed issuance, cert-manager waits an hour before it tries again.
- apiVersion: cert-manager.io/v1
  kind: Certificate
  inProgress: self.condition('Issuing').status == 'True'
  failed: self.condition('Issuing').reason in ['Failed', 'Denied', 'InvalidRequest']
  failureClass: suspect
  current: self.condition('Ready').status == 'True'
  message: self.condition('Issuing').message

- apiVersion: cert-manager.io/v1
  kind: CertificateRequest
  failed: >-
    self.condition('Ready').reason in ['Failed', 'Denied'] ||
    self.condition('Denied').status == 'True' || self.condition('InvalidRequest').status == 'True'
  current: self.condition('Ready').status == 'True'

# To ACME, an order is "ready" when it may be finalized.
- apiVersion: acme.cert-manager.io/v1
  kinds: [Order, Challenge]
  failed: status.?state.orValue('') in ['invalid', 'expired', 'errored']
  current: status.?state.orValue('') == 'valid'
