# A recommendation takes minutes of metrics, and a deploy does not depend on one.
- apiVersion: autoscaling.k8s.io/v1
  kind: VerticalPodAutoscaler
  inProgress: self.condition('ConfigUnsupported').status == 'True'
  current: "true"
  message: self.condition('ConfigUnsupported').message
