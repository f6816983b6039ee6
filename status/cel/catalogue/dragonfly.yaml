# The phase stays ready while the pods are replaced.
- apiVersion: dragonflydb.io/v1alpha1
  kind: Dragonfly
  current: status.?phase.orValue('').lowerAscii() == 'ready' && !status.?isRollingUpdate.orValue(false)
