---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: apps.settle.dev
spec:
  group: settle.dev
  names:
    kind: App
    listKind: AppList
    plural: apps
    singular: app
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.applied.revision
      name: Revision
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: App keeps a source deployed, as the settle app of the same name
          and namespace.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: AppSpec says what to deploy, and as whom. Every name in it
              is of an object in the App's namespace.
            properties:
              adopt:
                description: Adopt takes over objects that exist already, and a release
                  of the same name from Helm or kapp.
                type: boolean
              allowDataLoss:
                description: AllowDataLoss accepts a CRD that drops stored data, and
                  another chart that would leave none of the app's objects.
                type: boolean
              allowEmpty:
                description: AllowEmpty accepts a source with no objects, which prunes
                  the whole app.
                type: boolean
              deletionPolicy:
                default: Orphan
                description: DeletionPolicy says what becomes of the app's objects
                  when the App is deleted.
                enum:
                - Orphan
                - Delete
                type: string
              interval:
                description: Interval is how often a url is checked, and anything
                  that the account may not watch. The default is 10m.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a time of 1s or more, such as 10m
                  rule: duration(self) >= duration('1s')
              needs:
                description: Needs are the Apps that must be Ready before a run begins.
                items:
                  description: Name is that of an object in the App's namespace.
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: set
              rollbackOnFailure:
                description: RollbackOnFailure returns to the last good revision when
                  a run fails.
                type: boolean
              serviceAccountName:
                description: ServiceAccountName is the account as which everything
                  is read and written.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                type: string
              showLogs:
                description: ShowLogs puts a failed container's last log lines in
                  the status, which more people can read than a log.
                type: boolean
              source:
                description: Source holds manifests, a kustomization, a Helm chart
                  or a KUDO package.
                properties:
                  chart:
                    description: Chart is the name of a chart in the repository at
                      url.
                    type: string
                  configMapRef:
                    description: ConfigMapRef names a ConfigMap whose keys are files.
                    properties:
                      name:
                        description: Name is that of an object in the App's namespace.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    type: object
                  fluxRef:
                    description: FluxRef names one of Flux's sources, whose artifact
                      is deployed.
                    properties:
                      kind:
                        enum:
                        - GitRepository
                        - OCIRepository
                        - Bucket
                        - HelmChart
                        - ExternalArtifact
                        type: string
                      name:
                        description: Name is that of an object in the App's namespace.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - kind
                    - name
                    type: object
                  path:
                    description: Path is the folder within the source to deploy.
                    type: string
                  secretRef:
                    description: SecretRef names a Secret for url, with username and
                      password, bearerToken or .dockerconfigjson, and perhaps ca.crt.
                    properties:
                      name:
                        description: Name is that of an object in the App's namespace.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    type: object
                  url:
                    description: URL is that of an OCI artifact, an archive, a file
                      of manifests or, with chart, a chart repository. It holds no
                      credentials.
                    maxLength: 2048
                    pattern: ^(oci|https?)://[^/@]+(/.*)?$
                    type: string
                  version:
                    description: Version is a version or a range. The default is the
                      highest that is not a pre-release.
                    type: string
                type: object
                x-kubernetes-validations:
                - message: chart, version and secretRef go with url
                  rule: has(self.url) || !(has(self.chart) || has(self.version) ||
                    has(self.secretRef))
                - message: exactly one of the fields in [configMapRef url fluxRef]
                    must be set
                  rule: (has(self.configMapRef)?1:0)+(has(self.url)?1:0)+(has(self.fluxRef)?1:0)
                    == 1
              suspend:
                default: false
                description: Suspend has the controller leave the app alone, and lets
                  the settle command change it.
                type: boolean
              timeout:
                description: Timeout bounds one run. The default is 10m.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a time of 1s or more, such as 10m
                  rule: duration(self) >= duration('1s')
              values:
                description: Values are a chart's values, or a package's parameters.
                  They win over valuesFrom.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              valuesFrom:
                description: ValuesFrom are files of values. Later ones win.
                items:
                  description: ValuesRef names a file of values in the App's namespace.
                  properties:
                    key:
                      default: values.yaml
                      type: string
                    kind:
                      description: Kind is ConfigMap or Secret. A Secret's values
                        are masked wherever settle would show them.
                      enum:
                      - ConfigMap
                      - Secret
                      type: string
                    name:
                      description: Name is that of an object in the App's namespace.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                maxItems: 32
                type: array
            required:
            - serviceAccountName
            - source
            type: object
          status:
            default:
              observedGeneration: -1
            description: AppStatus says how the App's current input has fared.
            properties:
              applied:
                description: Applied is the last input that settled.
                properties:
                  digest:
                    description: Digest covers the source, the values and the options
                      that bear on what is deployed.
                    type: string
                  revision:
                    description: Revision is the number that settle history shows.
                      An input that was refused has none.
                    type: integer
                  source:
                    description: Source is the version that the url gave, or the revision
                      of Flux's artifact.
                    type: string
                type: object
              attempted:
                description: Attempted is the input of the last run, and how that
                  went.
                properties:
                  digest:
                    description: Digest covers the source, the values and the options
                      that bear on what is deployed.
                    type: string
                  message:
                    type: string
                  outcome:
                    description: Outcome is Pending, Running, Settled, Failed, Retrying
                      or Drifted.
                    type: string
                  reason:
                    description: Reason and Message are those of the Ready condition,
                      unless something else is in the way.
                    type: string
                  revision:
                    description: Revision is the number that settle history shows.
                      An input that was refused has none.
                    type: integer
                  source:
                    description: Source is the version that the url gave, or the revision
                      of Flux's artifact.
                    type: string
                type: object
              conditions:
                description: Conditions are Ready, Reconciling and Stalled. Ready's
                  message is the headline.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              failures:
                description: Failures are those of settle's JSON result. While a run
                  lasts, they are the troubles that it sees.
                x-kubernetes-preserve-unknown-fields: true
              lastHandledRequest:
                description: LastHandledRequest echoes the annotation settle.dev/requested-at.
                type: string
              observedGeneration:
                format: int64
                type: integer
              observedInputs:
                description: ObservedInputs are the ConfigMaps and Secrets that the
                  conditions are about, as they were last read.
                items:
                  description: Input is one version of a ConfigMap or a Secret.
                  properties:
                    kind:
                      type: string
                    name:
                      type: string
                    resourceVersion:
                      description: ResourceVersion is empty for one that did not exist.
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                type: array
              progress:
                description: Progress counts the objects of the last run.
                properties:
                  done:
                    description: Done is how many have settled.
                    type: integer
                  total:
                    type: integer
                required:
                - done
                - total
                type: object
              warnings:
                description: Warnings are those of the last run.
                items:
                  type: string
                type: array
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: an App's name has at most 63 characters
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
