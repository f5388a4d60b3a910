{{- /* Apart from the clients' service, which may be public, because metrics need no token. */ -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "sluice.name" . }}-metrics
  labels:
    {{- include "sluice.labels" . | nindent 4 }}
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  selector:
    {{- include "sluice.selector" . | nindent 4 }}
  ports:
    - { name: metrics, port: {{ .Values.config.telemetry.prometheus_port }}, targetPort: metrics }
