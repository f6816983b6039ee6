# Whole objects of removed API versions. A real server must take each once it is converted.
kind: List
items:
- apiVersion: extensions/v1beta1
  kind: Deployment
  metadata: {name: web}
  spec:
    template: &pods
      metadata: {labels: {app: web}}
      spec: {containers: [{name: web, image: web}]}
- {apiVersion: extensions/v1beta1, kind: DaemonSet, metadata: {name: web}, spec: {templateGeneration: 1, template: *pods}}
- {apiVersion: extensions/v1beta1, kind: ReplicaSet, metadata: {name: web}, spec: {template: *pods}}
- {apiVersion: apps/v1beta1, kind: StatefulSet, metadata: {name: web}, spec: {serviceName: web, template: *pods}}
- {apiVersion: extensions/v1beta1, kind: NetworkPolicy, metadata: {name: web}, spec: {podSelector: {}}}
- {apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {minAvailable: 1, selector: {}}}
- {apiVersion: scheduling.k8s.io/v1beta1, kind: PriorityClass, metadata: {name: web}, value: 7}
- apiVersion: batch/v1beta1
  kind: CronJob
  metadata: {name: report}
  spec:
    schedule: "@daily"
    jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: report, image: report}]}}}}
- apiVersion: rbac.authorization.k8s.io/v1beta1
  kind: RoleBinding
  metadata: {name: web}
  roleRef: {kind: ClusterRole, name: view}
  subjects: [{kind: ServiceAccount, name: default}]
- apiVersion: networking.k8s.io/v1beta1
  kind: Ingress
  metadata: {name: web}
  spec:
    backend: {serviceName: web, servicePort: 80}
    rules: [{http: {paths: [{path: /a, backend: {serviceName: web, servicePort: http}}]}}]
- apiVersion: autoscaling/v2beta1
  kind: HorizontalPodAutoscaler
  metadata: {name: web}
  spec:
    scaleTargetRef: {apiVersion: extensions/v1beta1, kind: Deployment, name: web}
    maxReplicas: 5
    metrics:
    - {type: Resource, resource: {name: cpu, targetAverageUtilization: 50}}
    - {type: ContainerResource, containerResource: {name: memory, container: web, targetAverageValue: 1Gi}}
    - {type: Pods, pods: {metricName: requests, targetAverageValue: 1k}}
    - {type: Object, object: {target: {apiVersion: v1, kind: Service, name: web}, metricName: hits, targetValue: 2k}}
    - {type: External, external: {metricName: queue, metricSelector: {matchLabels: {a: b}}, targetValue: 30}}
- apiVersion: admissionregistration.k8s.io/v1beta1
  kind: ValidatingWebhookConfiguration
  metadata: {name: web}
  webhooks: [{name: web.example.com, sideEffects: None, clientConfig: {service: {namespace: web, name: web}}}]
- apiVersion: flowcontrol.apiserver.k8s.io/v1beta1
  kind: PriorityLevelConfiguration
  metadata: {name: web}
  spec: {type: Limited, limited: {assuredConcurrencyShares: 5, limitResponse: {type: Reject}}}
- apiVersion: discovery.k8s.io/v1beta1
  kind: EndpointSlice
  metadata: {name: web}
  addressType: IPv4
  endpoints: [{addresses: [192.0.2.1], topology: {kubernetes.io/hostname: one, topology.kubernetes.io/zone: a}}]
- apiVersion: apiextensions.k8s.io/v1beta1
  kind: CustomResourceDefinition
  metadata: {name: bares.example.com}
  spec:
    group: example.com
    names: {kind: Bare, plural: bares}
    versions: [{name: v1, served: true, storage: true}, {name: v2, served: true, storage: false}]
- apiVersion: apiextensions.k8s.io/v1beta1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.k8s.io}
  spec:
    group: example.k8s.io
    version: v1
    names: {kind: Widget, plural: widgets}
    subresources: {status: {}}
    additionalPrinterColumns: [{name: Size, type: integer, JSONPath: .spec.size}]
    validation:
      openAPIV3Schema:
        properties:
          kind: {description: The kind.}
          metadata: {type: object, properties: {name: {type: string, maxLength: 20}, namespace: {type: string}}}
          spec:
            oneOf: [{required: [size]}, {properties: {shape: {enum: [round]}}}]
            properties:
              size: {type: integer}
              port: {anyOf: [{type: string}, {type: integer}]}
              anything: {type: array}
              labels: {type: object, additionalProperties: {type: string}}
              open: {type: object, additionalProperties: true}
              ports:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [port]
                items: {type: object, required: [port], properties: {port: {type: integer}}}
