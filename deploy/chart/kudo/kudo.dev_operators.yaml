---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: operators.kudo.dev
spec:
  group: kudo.dev
  names:
    kind: Operator
    listKind: OperatorList
    plural: operators
    singular: operator
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .spec.description
      name: Description
      type: string
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: Operator describes a package, whatever its version. Only KUDO's
          client reads it.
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
            description: OperatorSpec is the heading of a package's operator.yaml.
            properties:
              description:
                type: string
              kubernetesVersion:
                description: KubernetesVersion is the oldest on which KUDO's client
                  installs the package.
                type: string
              kudoVersion:
                type: string
              maintainers:
                items:
                  description: Maintainer is someone who looks after a package.
                  properties:
                    email:
                      type: string
                    name:
                      type: string
                  type: object
                type: array
              namespaceManifest:
                description: NamespaceManifest names the template from which KUDO's
                  client makes a namespace, when it is asked to.
                type: string
              url:
                type: string
            type: object
          status:
            description: NoStatus is the empty status that KUDO's client sends with
              an Operator or an OperatorVersion.
            type: object
        type: object
    served: true
    storage: true
    subresources: {}
