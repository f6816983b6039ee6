apiVersion: config.kwok.x-k8s.io/v1alpha1
kind: KwokConfiguration
options:
  enableCRDs: [Logs]
  enableDebuggingHandlers: true # logs are among them
  enableProfilingHandler: false
  podPlayStageParallelism: 16
  nodePlayStageParallelism: 4
  nodeLeaseParallelism: 4
  podsOnNodeSyncParallelism: 4
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: node-ready}
spec:
  resourceRef: {apiGroup: v1, kind: Node}
  selector:
    matchExpressions:
    - jq: {key: .status.conditions, operator: DoesNotExist}
  steps:
  - patch:
      subresource: status
      root: status
      template: |
        conditions:
        - {type: Ready, status: "True", reason: KubeletReady, lastHeartbeatTime: {{ Now | Quote }}, lastTransitionTime: {{ Now | Quote }} }
        addresses: [{type: InternalIP, address: {{ NodeIP | Quote }} }]
        daemonEndpoints: {kubeletEndpoint: {Port: {{ NodePort }} } }
        capacity: &room {cpu: "256", memory: 1Ti, ephemeral-storage: 10Ti, pods: "5000"}
        allocatable: *room
        nodeInfo: {operatingSystem: linux, architecture: amd64, kubeletVersion: simulated}
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: pod-delete}
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
    - jq: {key: '(.metadata.deletionGracePeriodSeconds // 0) > 0', operator: In, values: ["true"]}
  delay: {durationMilliseconds: 100}
  steps:
  - delete: true
---
# The volume controller names the provisioner on a claim once it wants a volume, and binds the two itself.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: claim-provision}
spec:
  resourceRef: {apiGroup: v1, kind: PersistentVolumeClaim}
  selector:
    matchExpressions:
    - jq: {key: '.metadata.annotations["volume.kubernetes.io/storage-provisioner"]', operator: In, values: [sandbox.settle.dev/volumes]}
    - jq: {key: .spec.volumeName // .metadata.deletionTimestamp, operator: DoesNotExist}
  steps:
  - apply:
      template: |
        apiVersion: v1
        kind: PersistentVolume
        metadata:
          name: pvc-{{ .metadata.uid }}
          annotations: {pv.kubernetes.io/provisioned-by: sandbox.settle.dev/volumes}
        spec:
          storageClassName: {{ Quote .spec.storageClassName }}
          accessModes: {{ toJson .spec.accessModes }}
          volumeMode: {{ .spec.volumeMode }}
          capacity: {storage: {{ Quote .spec.resources.requests.storage }} }
          persistentVolumeReclaimPolicy: Delete
          claimRef: {{ pick .metadata "namespace" "name" "uid" | merge (pick . "apiVersion" "kind") | toJson }}
          csi: {driver: sandbox.settle.dev, volumeHandle: {{ Quote .metadata.uid }} }
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: volume-reclaim}
spec:
  resourceRef: {apiGroup: v1, kind: PersistentVolume}
  selector:
    matchExpressions:
    - jq: {key: '.metadata.annotations["pv.kubernetes.io/provisioned-by"]', operator: In, values: [sandbox.settle.dev/volumes]}
    - jq: {key: .status.phase, operator: In, values: [Released]}
    - jq: {key: .spec.persistentVolumeReclaimPolicy, operator: In, values: [Delete]}
    - jq: {key: .metadata.deletionTimestamp, operator: DoesNotExist}
  steps:
  - delete: true
---
# The addresses are from a range that is reserved for documentation.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: service-address}
spec:
  resourceRef: {apiGroup: v1, kind: Service}
  selector:
    matchExpressions:
    - jq: {key: .spec.type, operator: In, values: [LoadBalancer]}
    - jq: {key: .status.loadBalancer.ingress, operator: DoesNotExist}
    - jq: {key: '.metadata.annotations["sandbox.settle.dev/address"]', operator: NotIn, values: [none]}
  delay: {durationMilliseconds: 200}
  steps:
  - patch:
      subresource: status
      root: status
      template: 'loadBalancer: {ingress: [{ip: 192.0.2.{{ randInt 2 255 }} }]}'
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: ingress-address}
spec:
  resourceRef: {apiGroup: networking.k8s.io/v1, kind: Ingress}
  selector:
    matchExpressions:
    - jq: {key: .status.loadBalancer.ingress, operator: DoesNotExist}
    - jq: {key: '.metadata.annotations["sandbox.settle.dev/address"]', operator: NotIn, values: [none]}
  delay: {durationMilliseconds: 200}
  steps:
  - patch:
      subresource: status
      root: status
      template: 'loadBalancer: {ingress: [{ip: 192.0.2.1}]}'
