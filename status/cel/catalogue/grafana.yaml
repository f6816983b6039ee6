# Each stage reports its own success, and the last one is called complete.
- apiVersion: grafana.integreatly.org/v1beta1
  kind: Grafana
  inProgress: has(status.stage) && status.stage != 'complete'
  message: "'stage ' + status.stage + ': ' + status.?lastMessage.orValue(status.stageStatus)"

- apiVersion: grafana.integreatly.org/v1beta1
  inProgress: >-
    status.?NoMatchingInstances.orValue(false) || self.condition('NoMatchingInstance').status == 'True' ||
    status.?lastMessage.orValue('') != ''
  message: status.?lastMessage.orValue('no Grafana matches its instanceSelector')
