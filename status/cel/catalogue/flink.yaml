# STABLE describes the last spec that was rolled out, so the job and the error are asked too. A session cluster has no job.
- apiVersion: flink.apache.org/v1beta1
  kinds: [FlinkDeployment, FlinkSessionJob]
  suspended: spec.?job.state.orValue('') == 'suspended'
  failed: >-
    status.?lifecycleState.orValue('') in ['FAILED', 'ROLLED_BACK'] ||
    status.?jobManagerDeploymentStatus.orValue('') == 'ERROR' || status.?jobStatus.state.orValue('') == 'FAILED'
  failureClass: suspect
  current: >-
    status.?lifecycleState.orValue('STABLE') == 'STABLE' && status.?error.orValue('') == '' &&
    status.?jobManagerDeploymentStatus.orValue('READY') == 'READY' &&
    (status.?jobStatus.state.orValue('') in ['RUNNING', 'FINISHED'] || !spec.?job.hasValue() && has(status.jobManagerDeploymentStatus))
  message: status.error
