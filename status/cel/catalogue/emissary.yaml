# A Mapping's state is written only when that is switched on.
- apiVersion: getambassador.io/v3alpha1
  kinds: [Mapping, TCPMapping]
  inProgress: status.?state.orValue('') == 'Inactive'
  current: "true"
