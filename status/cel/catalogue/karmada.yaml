# Health is Unknown for the kinds that Karmada cannot interpret.
- apiVersion: work.karmada.io/v1alpha2
  kinds: [ResourceBinding, ClusterResourceBinding]
  current: >-
    self.condition('Scheduled').status == 'True' && self.condition('FullyApplied').status == 'True' &&
    status.?aggregatedStatus.orValue([]).all(member, member.?applied.orValue(false) && member.?health.orValue('') != 'Unhealthy')
  message: >-
    'not applied or not healthy in ' +
    status.aggregatedStatus.filter(member, !member.?applied.orValue(false) || member.?health.orValue('') == 'Unhealthy')[0].clusterName
