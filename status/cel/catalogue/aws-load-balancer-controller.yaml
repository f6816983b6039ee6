# Conditions are declared, but a sound binding has only an observedGeneration.
- apiVersion: elbv2.k8s.aws/v1beta1
  kind: TargetGroupBinding
  current: has(status.observedGeneration) && self.condition('Ready').status != 'False'

- apiVersion: elbv2.k8s.aws/v1beta1
  kind: IngressClassParams
  current: "true"
