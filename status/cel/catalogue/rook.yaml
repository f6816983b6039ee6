# HEALTH_WARN is normal for many clusters, so only the warnings about lost daemons or data hold a deploy.
- apiVersion: ceph.rook.io/v1
  kind: CephCluster
  inProgress: >-
    status.?ceph.health.orValue('') == 'HEALTH_ERR' ||
    status.?ceph.details.orValue({}).exists(check, check.endsWith('_DOWN') || check == 'PG_AVAILABILITY')
  message: "'Ceph is ' + status.ceph.health + ': ' + status.ceph.?details.orValue({}).map(check, check).sort().join(', ')"
