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

# Only a provider's or a function's revision has a runtime. Before v2 there was one condition, Healthy.
- apiVersion: pkg.crossplane.io/v1
  kinds: [ProviderRevision, FunctionRevision]
  inProgress: >-
    spec.?desiredState.orValue('Active') == 'Active' && self.condition('RevisionHealthy').status == 'True' &&
    self.condition('RuntimeHealthy').status != 'True'

# An inactive definition is never established.
- apiVersion: apiextensions.crossplane.io/v1alpha1
  kind: ManagedResourceDefinition
  current: self.condition('Established').status == 'True' || spec.?state.orValue('Inactive') == 'Inactive'

- apiVersion: ops.crossplane.io/v1alpha1
  kind: Operation
  failed: self.condition('Succeeded').status == 'False'
  current: self.condition('Succeeded').status == 'True'
