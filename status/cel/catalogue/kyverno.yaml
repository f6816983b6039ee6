# Cleanup policies declare conditions, and record only their last run.
- apiVersion: kyverno.io/v2
  kinds: [CleanupPolicy, ClusterCleanupPolicy, PolicyException]
  current: "true"
