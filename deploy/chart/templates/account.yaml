apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "settle.metadata" . | nindent 2 }}
---
# All that is not here is read and written as the ServiceAccount that an App names.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "settle.name" . }}
  labels:
    {{- include "settle.selector" . | nindent 4 }}
rules:
  - apiGroups: [settle.dev]
    resources: [apps]
    verbs: [get, list, watch, patch]
  - apiGroups: [settle.dev]
    resources: [apps/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [list, watch, impersonate]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create, patch]
  {{- if .Values.kudo.enabled }}
  - apiGroups: [kudo.dev]
    resources: [instances]
    verbs: [get, list, watch, patch]
  - apiGroups: [kudo.dev]
    resources: [instances/status]
    verbs: [patch]
  - apiGroups: [kudo.dev]
    resources: [operatorversions]
    verbs: [get, list, watch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "settle.name" . }}
  labels:
    {{- include "settle.selector" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "settle.name" . }}
subjects:
  - kind: ServiceAccount
    name: {{ include "settle.name" . }}
    namespace: {{ .Release.Namespace | quote }}
---
# For leader election. RBAC cannot limit a create to one name.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "settle.metadata" . | nindent 2 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ include "settle.name" . }}]
    verbs: [get, update]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "settle.metadata" . | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "settle.name" . }}
subjects:
  - kind: ServiceAccount
    name: {{ include "settle.name" . }}
    namespace: {{ .Release.Namespace | quote }}
