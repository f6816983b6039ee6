# Launched, Registered and Initialized come one by one before Ready.
- apiVersion: karpenter.sh/v1
  kind: NodeClaim
  current: self.condition('Ready').status == 'True'
