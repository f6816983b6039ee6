# Provisioned means only that the infrastructure exists. v1beta2 calls the summary Available, and v1beta1 Ready.
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: Cluster
  inProgress: >-
    status.?phase.orValue('') != 'Failed' &&
    (!('True' in [self.condition('Available').status, self.condition('Ready').status]) || self.condition('TopologyReconciled').status == 'False')

- apiVersion: cluster.x-k8s.io/v1beta2
  kinds: [Machine, MachinePool]
  inProgress: status.?phase.orValue('') == 'Provisioned'
  message: "'provisioned, and waiting for its nodes'"

# It does its work as long as it may remediate.
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachineHealthCheck
  current: >-
    self.condition('RemediationAllowed').status == 'True' ||
    self.condition('RemediationAllowed').status == '' && has(status.expectedMachines) && status.?currentHealthy.orValue(0) == status.expectedMachines
