---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: operatorversions.kudo.dev
spec:
  group: kudo.dev
  names:
    kind: OperatorVersion
    listKind: OperatorVersionList
    plural: operatorversions
    singular: operatorversion
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.operator.name
      name: Operator
      type: string
    - jsonPath: .spec.version
      name: Version
      type: string
    - jsonPath: .spec.appVersion
      name: App Version
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: OperatorVersion is one version of a package, with all its templates.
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
            description: OperatorVersionSpec holds a package's operator.yaml, params.yaml
              and templates.
            properties:
              appVersion:
                description: AppVersion is that of the software which the package
                  deploys.
                type: string
              connectionString:
                description: ConnectionString is not used.
                type: string
              operator:
                description: Operator gives the package its name.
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
                items:
                  description: Parameter is a value that an Instance may set.
                  properties:
                    default:
                      description: Default is YAML for an array or a map.
                      type: string
                    description:
                      type: string
                    displayName:
                      type: string
                    enum:
                      description: Enum lists the values that are allowed.
                      items:
                        type: string
                      type: array
                    immutable:
                      description: Immutable fixes the value once the Instance is
                        installed.
                      type: boolean
                    name:
                      type: string
                    required:
                      description: Required asks for a value that is not empty, if
                        there is no default.
                      type: boolean
                    trigger:
                      description: Trigger names the plan that a change runs.
                      type: string
                    value-type:
                      description: Type is string, integer, number, boolean, array
                        or map. The default is string.
                      type: string
                  required:
                  - name
                  type: object
                type: array
              plans:
                additionalProperties:
                  description: Plan is a named operation, such as deploy or backup.
                  properties:
                    phases:
                      items:
                        description: Phase is a group of steps.
                        properties:
                          name:
                            type: string
                          steps:
                            items:
                              description: Step is complete when all its tasks are.
                              properties:
                                name:
                                  type: string
                                tasks:
                                  items:
                                    type: string
                                  type: array
                              required:
                              - name
                              type: object
                            type: array
                          strategy:
                            description: Strategy is serial if the steps wait for
                              each other, and otherwise parallel.
                            type: string
                        required:
                        - name
                        type: object
                      type: array
                    strategy:
                      description: Strategy is serial if the phases wait for each
                        other, and otherwise parallel.
                      type: string
                  type: object
                description: Plans are keyed by name. An Instance is installed by
                  the plan deploy.
                type: object
              tasks:
                items:
                  description: Task is one piece of work, which steps name.
                  properties:
                    kind:
                      description: Kind is Apply, Delete, Toggle, Dummy, Pipe or KudoOperator.
                      type: string
                    name:
                      type: string
                    spec:
                      description: TaskSpec has the fields of every kind of task.
                      properties:
                        appVersion:
                          type: string
                        done:
                          description: Done makes a Dummy succeed.
                          type: boolean
                        fatal:
                          description: Fatal is not used, as every failure of a Dummy
                            ends its plan.
                          type: boolean
                        instanceName:
                          description: InstanceName is the child's name. The default
                            is that of the parent, a hyphen, and that of the package.
                          type: string
                        operatorVersion:
                          type: string
                        package:
                          description: Package is the operator of which a KudoOperator
                            task deploys a child. Its OperatorVersion must be in the
                            same namespace.
                          type: string
                        parameter:
                          description: Parameter makes a Toggle apply when it is true,
                            and delete when it is false.
                          type: string
                        parameterFile:
                          description: ParameterFile is the template of the child's
                            parameters.
                          type: string
                        pipe:
                          items:
                            description: PipeFile is a file that a Pipe keeps.
                            properties:
                              envFile:
                                description: EnvFile is kept as an entry for each
                                  KEY=VALUE line.
                                type: string
                              file:
                                description: File is kept as one entry.
                                type: string
                              key:
                                description: Key is the field of .Pipes by which templates
                                  get the object's name.
                                type: string
                              kind:
                                description: Kind is Secret or ConfigMap.
                                type: string
                            required:
                            - key
                            - kind
                            type: object
                          type: array
                        pod:
                          description: Pod is the template of the pod from which a
                            Pipe copies files.
                          type: string
                        resources:
                          description: Resources are the templates of an Apply, a
                            Delete or a Toggle.
                          items:
                            type: string
                          type: array
                        wantErr:
                          description: WantErr makes a Dummy fail.
                          type: boolean
                      type: object
                  required:
                  - kind
                  - name
                  type: object
                type: array
              templates:
                additionalProperties:
                  type: string
                description: Templates are the files of the package's templates folder,
                  by name.
                type: object
              upgradableFrom:
                description: UpgradableFrom is not used.
                items:
                  description: Reference names an Operator or an OperatorVersion.
                  properties:
                    apiVersion:
                      type: string
                    kind:
                      type: string
                    name:
                      maxLength: 253
                      type: string
                    namespace:
                      description: Namespace may only be that of the object which
                        refers.
                      maxLength: 63
                      type: string
                  required:
                  - name
                  type: object
                type: array
              version:
                description: Version is that of the package, such as 1.2.0.
                type: string
            required:
            - operator
            - version
            type: object
          status:
            description: NoStatus is the empty status that KUDO's client sends with
              an Operator or an OperatorVersion.
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
