{{/* Short enough for the longest suffix to fit in 63 characters. */}}
{{- define "sluice.name" -}}
{{- $name := contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) -}}
{{- $name | trunc 51 | trimSuffix "-" -}}
{{- end }}

{{- define "sluice.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "sluice.labels" -}}
{{ include "sluice.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end }}

{{/* The deployments, as YAML: the role of each, by the name of its values. */}}
{{- define "sluice.roles" -}}
{{- if eq .Values.layout "unified" -}}
api: unified
{{- else -}}
api: api
replication: sync
{{- end }}
{{- end }}

{{/* The service file, with each quoted "!env NAME" turned back into a tag. */}}
{{- define "sluice.serviceFile" -}}
{{- $config := deepCopy .Values.config -}}
{{- if .Values.syncConfig -}}
{{- $_ := set $config "sync_config" (merge (dict "path" "sync-config.yaml") ($config.sync_config | default dict)) -}}
{{- end -}}
{{- $text := toYaml $config -}}
{{- with regexFind `(?m)[:-] PS_\w+(::\w+)?$` $text -}}
{{- fail (printf "Helm drops the tag of an unquoted !env. In config, write \"!env %s\" with the quotes." (substr 2 -1 .)) -}}
{{- end -}}
{{- regexReplaceAll `(?m)([:-] )'(!env [\w:]+)'$` $text "${1}${2}" -}}
{{- end }}
