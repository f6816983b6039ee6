# The hub accepts a cluster before it has joined.
- apiVersion: cluster.open-cluster-management.io/v1
  kind: ManagedCluster
  current: self.condition('ManagedClusterConditionAvailable').status == 'True' || spec.?hubAcceptsClient.orValue(true) == false
