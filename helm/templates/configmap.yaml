apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "sluice.name" . }}
  labels:
    {{- include "sluice.labels" . | nindent 4 }}
data:
  service.yaml: |
    {{- include "sluice.serviceFile" . | nindent 4 }}
  {{- with .Values.syncConfig }}
  sync-config.yaml: {{ toJson . }}
  {{- end }}
