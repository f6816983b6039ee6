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

- apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachineHealthCheck
  current: >-
    size(status) > 0 && self.condition('RemediationAllowed').status != 'False' &&
    status.?currentHealthy.orValue(0) >= status.?expectedMachines.orValue(0)
  message: string(status.?currentHealthy.orValue(0)) + ' of ' + string(status.expectedMachines) + ' machines healthy'

# In v1beta1, Ready holds throughout a rollout.
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachineDeployment
  inProgress: &rolling >-
    self.condition('Ready').status == 'True' && has(status.replicas) &&
    (status.?upToDateReplicas.orValue(status.?updatedReplicas.orValue(0)) < status.replicas || status.replicas != spec.?replicas.orValue(status.replicas))
  message: &updated >-
    string(status.?upToDateReplicas.orValue(status.?updatedReplicas.orValue(0))) + ' of ' + string(status.replicas) + ' machines updated'

- apiVersion: controlplane.cluster.x-k8s.io/v1beta2
  kind: KubeadmControlPlane
  inProgress: *rolling
  message: *updated
