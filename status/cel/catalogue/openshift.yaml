# Provisioned means that the machine exists, and has no node yet.
- apiVersion: machine.openshift.io/v1beta1
  kind: Machine
  inProgress: status.?phase.orValue('') == 'Provisioned'
  message: "'provisioned, and waiting for its node'"
