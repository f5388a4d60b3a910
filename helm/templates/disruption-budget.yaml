{{- range $component, $_ := include "sluice.roles" . | fromYaml }}
{{- with $ }}
{{- $scaled := and (eq $component "api") .Values.autoscaling.enabled }}
{{- if and .Values.disruptionBudget.enabled (or $scaled (gt (int (get .Values $component).replicas) 1)) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "sluice.name" . }}-{{ $component }}
  labels:
    {{- include "sluice.labels" . | nindent 4 }}
spec:
  maxUnavailable: {{ .Values.disruptionBudget.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "sluice.selector" . | nindent 6 }}
      app.kubernetes.io/component: {{ $component }}
{{- end }}
{{- end }}
{{- end }}
