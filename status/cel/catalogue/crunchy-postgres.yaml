# The conditions are about backups and proxies. The instance sets tell whether PostgreSQL is up.
- apiVersion: postgres-operator.crunchydata.com/v1beta1
  kind: PostgresCluster
  suspended: spec.?shutdown.orValue(false)
  current: >-
    size(status.?instances.orValue([])) > 0 && self.condition('ProxyAvailable').status != 'False' &&
    spec.?instances.orValue([]).all(wanted, status.instances.exists(set, set.?replicas.orValue(0) == wanted.?replicas.orValue(1))) &&
    status.instances.all(set, set.?replicas.orValue(0) > 0 &&
      set.?readyReplicas.orValue(0) == set.replicas && set.?updatedReplicas.orValue(0) == set.replicas)
  message: >-
    status.instances.map(set, set.name + ': ' + string(set.?readyReplicas.orValue(0)) + ' of ' + string(set.replicas) + ' ready').join(', ')
