# ONLINE speaks only of the instances that have joined so far.
- apiVersion: mysql.oracle.com/v2
  kind: InnoDBCluster
  current: status.?cluster.status.orValue('') == 'ONLINE' && status.cluster.?onlineInstances.orValue(0) >= spec.?instances.orValue(1)
  message: status.cluster.status + ' with ' + string(status.cluster.onlineInstances) + ' of ' + string(spec.instances) + ' instances'
