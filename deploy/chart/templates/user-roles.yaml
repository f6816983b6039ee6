# These add to the built-in roles: what view may do, edit may too, and so may admin. Only the controller writes a status.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "settle.name" . }}:view
  labels:
    {{- include "settle.selector" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [settle.dev]
    resources: [apps]
    verbs: [get, list, watch]
  {{- if .Values.kudo.enabled }}
  # Instances are left to edit, as their parameters hold passwords, and view may not read Secrets.
  - apiGroups: [kudo.dev]
    resources: [operators, operatorversions]
    verbs: [get, list, watch]
  {{- end }}
---
# An App acts as a ServiceAccount of its namespace. That gives edit nothing new, as it may impersonate those already.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "settle.name" . }}:edit
  labels:
    {{- include "settle.selector" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [settle.dev]
    resources: [apps]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  {{- if .Values.kudo.enabled }}
  - apiGroups: [kudo.dev]
    resources: [operators, operatorversions, instances]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  {{- end }}
