# The controller writes Programmed only on those that are in use.
- apiVersion: configuration.konghq.com/v1
  kinds: [KongPlugin, KongClusterPlugin, KongIngress, KongUpstreamPolicy]
  inProgress: self.condition('Programmed').status == 'False' || status.?ancestors.orValue([]).exists(a, a.condition('Accepted').status == 'False')
  current: "true"
