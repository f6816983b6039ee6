---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: instances.kudo.dev
spec:
  group: kudo.dev
  names:
    kind: Instance
    listKind: InstanceList
    plural: instances
    singular: instance
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.operatorVersion.name
      name: Version
      type: string
    - jsonPath: .status.execution.plan
      name: Plan
      type: string
    - jsonPath: .status.execution.status
      name: Status
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      type: string
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: Instance runs the plans of an OperatorVersion, as the settle
          app of the same name and namespace.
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
            description: InstanceSpec is what the user asks for. The controller never
              writes it.
            properties:
              operatorVersion:
                description: OperatorVersion is the package. Naming a higher version
                  upgrades the Instance.
                properties:
                  apiVersion:
                    type: string
                  kind:
                    type: string
                  name:
                    maxLength: 253
                    type: string
                  namespace:
                    description: Namespace may only be that of the object which refers.
                    maxLength: 63
                    type: string
                required:
                - name
                type: object
              parameters:
                additionalProperties:
                  type: string
                description: Parameters are all those that are given. One that is
                  removed returns to its default, unless it is immutable.
                type: object
              planExecution:
                description: PlanExecution runs a plan, once, whenever its planName
                  or uid changes.
                properties:
                  planName:
                    maxLength: 253
                    type: string
                  status:
                    description: Status is not used.
                    type: string
                  uid:
                    description: UID is any text that tells one request from the next.
                    maxLength: 253
                    type: string
                type: object
            required:
            - operatorVersion
            type: object
          status:
            description: InstanceStatus says what became of the spec, and how each
              plan last went.
            properties:
              conditions:
                description: Conditions are Accepted, which is false for a change
                  that is refused, and Ready, whose message is the headline.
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
              execution:
                description: Execution is the work for the last change that was accepted.
                properties:
                  id:
                    description: ID is also in the app's history, in the description
                      of each run.
                    type: string
                  message:
                    description: Message says what the plan waits for, or why it failed.
                    type: string
                  noTasks:
                    description: 'NoTasks says that the plan''s tasks do not run:
                      the change has no effect, or cleanup is skipped.'
                    type: boolean
                  operatorVersion:
                    description: OperatorVersion is the name of the one that is run.
                    type: string
                  plan:
                    type: string
                  specDigest:
                    description: SpecDigest stands for the version and the parameters
                      that were accepted.
                    type: string
                  status:
                    description: Status is that of a plan, a phase or a step.
                    type: string
                  triggered:
                    description: Triggered says that spec.planExecution asked for
                      the plan.
                    type: boolean
                required:
                - id
                - plan
                - status
                type: object
              handledPlanExecution:
                description: HandledPlanExecution is the last spec.planExecution that
                  was accepted or refused.
                properties:
                  planName:
                    maxLength: 253
                    type: string
                  status:
                    description: Status is not used.
                    type: string
                  uid:
                    description: UID is any text that tells one request from the next.
                    maxLength: 253
                    type: string
                type: object
              observedGeneration:
                format: int64
                type: integer
              observedPackages:
                description: ObservedPackages stands for the OperatorVersions with
                  which a change was refused. It is judged again when they change.
                type: string
              planStatus:
                additionalProperties:
                  description: PlanStatus is how a plan last went.
                  properties:
                    lastUpdatedTimestamp:
                      description: LastUpdatedTimestamp is when the status last changed.
                        It is later than that of any plan which ran before.
                      format: date-time
                      type: string
                    message:
                      type: string
                    name:
                      type: string
                    phases:
                      items:
                        description: PhaseStatus is how a phase last went.
                        properties:
                          message:
                            type: string
                          name:
                            type: string
                          status:
                            description: Status is that of a plan, a phase or a step.
                            type: string
                          steps:
                            items:
                              description: StepStatus is how a step last went.
                              properties:
                                message:
                                  type: string
                                name:
                                  type: string
                                status:
                                  description: Status is that of a plan, a phase or
                                    a step.
                                  type: string
                              type: object
                            type: array
                        type: object
                      type: array
                    status:
                      description: Status is NEVER_RUN, IN_PROGRESS, ERROR while it
                        waits to be tried again, FATAL_ERROR or COMPLETE.
                      type: string
                    uid:
                      description: UID is new for each change that is accepted.
                      type: string
                  type: object
                description: PlanStatus has an entry for every plan, by name.
                type: object
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: an Instance's name has at most 63 characters
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
