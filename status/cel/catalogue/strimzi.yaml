# A pool never gets a Ready condition. Its Kafka reports on the nodes.
- apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaNodePool
  inProgress: self.condition('NotReady').status == 'True'
  current: "true"

# A proposal waits for a person's approval, and a template is never run.
- apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaRebalance
  current: >-
    self.condition('Ready').status == 'True' || metadata.?annotations[?'strimzi.io/rebalance-template'].orValue('') == 'true' ||
    self.condition('ProposalReady').status == 'True' && metadata.?annotations[?'strimzi.io/rebalance-auto-approval'].orValue('') != 'true'

# Ready is True while Cruise Control is still moving replicas.
- apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaTopic
  inProgress: self.condition('Ready').status == 'True' && has(status.replicasChange)
  message: "'the change of replicas is ' + status.replicasChange.state"

# Ready can be True before Kafka Connect has assigned the work, and in older versions after a task has failed.
- apiVersion: kafka.strimzi.io/v1beta2
  kinds: [KafkaConnector, KafkaMirrorMaker2]
  inProgress: >-
    self.condition('Ready').status == 'True' &&
    (status.?connectors.orValue([]) + [?status.?connectorStatus]).exists(c,
      (c.?tasks.orValue([]) + [?c.?connector]).exists(part, part.?state.orValue('') in ['UNASSIGNED', 'RESTARTING', 'FAILED']))
  message: "'a connector or one of its tasks is not running'"
