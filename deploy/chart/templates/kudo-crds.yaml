{{- /*
These are templates because a crds folder cannot be switched on in an upgrade by Helm.
They are kept when the release goes or the switch is turned off, as deleting a CRD deletes all its objects.
*/}}
{{- $install := .Values.kudo.installCRDs }}
{{- if eq (toString $install) "auto" }}
  {{- $install = eq (toString .Values.shard) "" }}
{{- end }}
{{- if and .Values.kudo.enabled $install }}
  {{- range $path, $_ := .Files.Glob "kudo/*.yaml" }}
    {{- $crd := $.Files.Get $path | fromYaml }}
    {{- $_ := set $crd.metadata.annotations "helm.sh/resource-policy" "keep" }}
---
{{ toYaml $crd }}
  {{- end }}
{{- end }}
