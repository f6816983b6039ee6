# Ready means that the work can start.
- apiVersion: k8up.io/v1
  kinds: [Archive, Backup, Check, Prune, Restore]
  failed: self.condition('Completed').status == 'True' && self.condition('Completed').reason == 'Failed'
  current: self.condition('Completed').status == 'True'
