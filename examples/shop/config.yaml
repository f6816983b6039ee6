apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: shop
data:
  PGHOST: db
  PGUSER: shop
  PGDATABASE: shop
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
  namespace: shop
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: read-settings
  namespace: shop
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [settings]
    verbs: [get, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: web
  namespace: shop
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: read-settings
subjects:
  - kind: ServiceAccount
    name: web
    namespace: shop
