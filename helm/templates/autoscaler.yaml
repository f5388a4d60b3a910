{{- if .Values.autoscaling.enabled }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ include "sluice.name" . }}-api
  labels:
    {{- include "sluice.labels" . | nindent 4 }}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: {{ include "sluice.name" . }}-api
  minReplicas: {{ .Values.autoscaling.minReplicas }}
  maxReplicas: {{ .Values.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: {{ .Values.autoscaling.cpuPercent }} }
    {{- with .Values.autoscaling.connectionsPerPod }}
    - type: Pods
      pods:
        metric: { name: powersync_concurrent_connections }
        target: { type: AverageValue, averageValue: {{ int64 . | quote }} }
    {{- end }}
  behavior:
    {{- /* Each pod that goes makes its clients reconnect to the others. */}}
    scaleDown:
      policies:
        - { type: Pods, value: 1, periodSeconds: 120 }
{{- end }}
