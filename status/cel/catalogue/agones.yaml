# A server that is in use no longer counts as ready.
- apiVersion: agones.dev/v1
  kind: Fleet
  current: >-
    has(status.replicas) && status.?readyReplicas.orValue(0) + status.?allocatedReplicas.orValue(0) +
    status.?reservedReplicas.orValue(0) >= spec.?replicas.orValue(0)
