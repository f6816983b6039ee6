# The controller writes Programmed only on those that are in use.
- apiVersion: configuration.konghq.com/v1
  kinds: [KongPlugin, KongClusterPlugin, KongIngress, KongUpstreamPolicy]
  current: self.condition('Programmed').status != 'False'
