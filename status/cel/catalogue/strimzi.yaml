# A pool never gets a Ready condition. Its Kafka reports on the nodes.
- apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaNodePool
  inProgress: self.condition('NotReady').status == 'True'
  current: "true"

# A proposal waits for a person's approval.
- apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaRebalance
  current: >-
    self.condition('Ready').status == 'True' ||
    self.condition('ProposalReady').status == 'True' && metadata.?annotations[?'strimzi.io/rebalance-auto-approval'].orValue('') != 'true'
