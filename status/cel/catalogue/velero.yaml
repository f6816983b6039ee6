# It declares a phase that Velero never sets.
- apiVersion: velero.io/v1
  kind: VolumeSnapshotLocation
  current: "true"
