{{/*
Objects are named for the shard, not the release. Two controllers for one shard would both run its Apps,
and this way the second is refused, as its ClusterRole is the first one's.
*/}}
{{- define "settle.name" -}}
settle-controller{{ with toString .Values.shard }}-{{ . }}{{ end }}
{{- end }}

{{- define "settle.selector" -}}
app.kubernetes.io/name: settle-controller
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "settle.metadata" -}}
name: {{ include "settle.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "settle.selector" . | nindent 2 }}
{{- end }}

{{- define "settle.image" -}}
{{- if .Values.image.digest -}}
{{ .Values.image.repository }}@{{ .Values.image.digest }}
{{- else -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}
{{- end }}
