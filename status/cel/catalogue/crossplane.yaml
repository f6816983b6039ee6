# Managed and composite resources, whose groups are countless, go by convention.
- apiVersion: pkg.crossplane.io/v1
  kinds: [Provider, Configuration, Function]
  current: self.condition('Installed').status == 'True' && self.condition('Healthy').status == 'True'

- apiVersion: pkg.crossplane.io/v1beta1
  kinds: [DeploymentRuntimeConfig, ControllerConfig, ImageConfig]
  current: "true"

- apiVersion: apiextensions.crossplane.io/v1
  kind: CompositeResourceDefinition
  current: >-
    self.condition('Established').status == 'True' &&
    (!spec.?claimNames.hasValue() || self.condition('Offered').status == 'True')

- apiVersion: apiextensions.crossplane.io/v1
  kinds: [Composition, CompositionRevision, EnvironmentConfig]
  inProgress: self.condition('ValidPipeline').status == 'False'
  current: "true"
