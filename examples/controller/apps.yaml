# Two Apps, the ConfigMaps that hold their manifests, and the account as which they are deployed.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: deployer
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: deployer
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
subjects:
  - {kind: ServiceAccount, name: deployer}
---
apiVersion: settle.dev/v1alpha1
kind: App
metadata:
  name: web
spec:
  serviceAccountName: deployer
  source:
    configMapRef: {name: web-manifests}
---
apiVersion: settle.dev/v1alpha1
kind: App
metadata:
  name: checkout
spec:
  serviceAccountName: deployer
  source:
    configMapRef: {name: checkout-manifests}
  showLogs: true
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: web-manifests
data:
  web.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
    spec:
      replicas: 2
      selector:
        matchLabels: {app: web}
      template:
        metadata:
          labels: {app: web}
          annotations:
            sandbox.settle.dev/delay: 2s
        spec:
          containers:
            - name: web
              image: busybox:1.37
              command: [httpd, -f, -p, "8080"]
              readinessProbe:
                tcpSocket: {port: 8080}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: checkout-manifests
data:
  checkout.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: checkout
    spec:
      selector:
        matchLabels: {app: checkout}
      template:
        metadata:
          labels: {app: checkout}
          annotations:
            sandbox.settle.dev/pod: crash # the sandbox runs no containers, so it must be told
        spec:
          containers:
            - name: checkout
              image: busybox:1.37
              command: [sh, -c, "echo 'cannot open database: connection refused'; exit 3"]
