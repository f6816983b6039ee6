# An Instance may be served by settle's controller or by KUDO's. KUDO's sets no observedGeneration, and names the
# plan that is due in the spec. It leaves Ready unknown after a fatal error, and false for a pod that may yet recover.
- apiVersion: kudo.dev/v1beta1
  kind: Instance
  inProgress: "!self.?status.?observedGeneration.hasValue() && spec.?planExecution.?planName.orValue('') != ''"
  failed: self.condition('Ready').reason in ['PlanInFatalError', 'ChangeRefused', 'ForeignOperatorVersion']
  current: self.condition('Ready').status == 'True'
  message: self.condition('Ready').message
  needs: "has(spec.operatorVersion) ? [{'group': 'kudo.dev', 'kind': 'OperatorVersion', 'name': spec.operatorVersion.name, 'until': 'exists'}] : []"

# Nothing writes their status.
- apiVersion: kudo.dev/v1beta1
  kinds: [Operator, OperatorVersion]
  current: "true"
