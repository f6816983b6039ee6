# The phase and the health can both be good while nodes are still joining.
- apiVersion: elasticsearch.k8s.elastic.co/v1
  kind: Elasticsearch
  inProgress: >-
    status.?phase.orValue('') == 'Ready' &&
    status.?availableNodes.orValue(0) < size(spec.?nodeSets.orValue([]).map(set, lists.range(set.?count.orValue(0))).flatten())
  message: "'only ' + string(status.?availableNodes.orValue(0)) + ' of its nodes are available'"
