# Ready comes before the branches have been read. A pending promotion may await a person, so it only raises a doubt.
- apiVersion: promoter.argoproj.io/v1alpha1
  kind: ChangeTransferPolicy
  inProgress: >-
    self.condition('Ready').status == 'True' &&
    (status.?active.dry.sha.orValue('') == '' || status.?proposed.dry.sha.orValue('') == '')
  message: "'waiting for a commit on each of its branches'"

- apiVersion: promoter.argoproj.io/v1alpha1
  kind: PromotionStrategy
  inProgress: >-
    self.condition('Ready').status == 'True' && (size(status.?environments.orValue([])) == 0 ||
      status.environments.exists(e, e.?active.dry.sha.orValue('') == '' || e.?proposed.dry.sha.orValue('') == ''))
  message: "'waiting for a commit on the branches of each environment'"

# Its phase is the value that it publishes, not its own progress.
- apiVersion: promoter.argoproj.io/v1alpha1
  kind: CommitStatus
  current: self.condition('Ready').status == 'True'
