{{- if .Values.alerts.enabled }}
{{- if not .Values.serviceMonitor.enabled }}
{{- fail "The alerts select series by the labels that the ServiceMonitor adds. Set serviceMonitor.enabled too." }}
{{- end }}
{{- $name := include "sluice.name" . }}
{{- $ours := printf `{namespace="%s",service="%s-metrics"}` .Release.Namespace $name }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  labels:
    {{- include "sluice.labels" . | nindent 4 }}
    {{- with .Values.alerts.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  groups:
    - name: {{ $name }}
      rules:
        - alert: SluiceNoLeader
          expr: absent(sluice_replication_leader{{ $ours }} == 1)
          for: 2m
          labels: { severity: critical }
          annotations:
            summary: No pod of {{ $name }} is replicating. Check the pods and the storage database.
        - alert: SluiceReplicationDown
          expr: min by (namespace, service) (sluice_replication_healthy{{ $ours }}) == 0
          for: 2m
          labels: { severity: critical }
          annotations:
            summary: Changes do not reach the clients of {{ $name }}. /actuator/health names the cause.
        - alert: SluiceReplicationLag
          expr: max by (namespace, service) (powersync_replication_lag_seconds{{ $ours }}) > {{ int64 .Values.alerts.lagSeconds }}
          for: 5m
          labels: { severity: warning }
          annotations:
            summary: {{ $name }} is {{ "{{ $value | humanizeDuration }}" }} behind its source.
        - alert: SluiceSlotRetainsWal
          expr: max by (namespace, service) (sluice_slot_retained_bytes{{ $ours }}) > {{ int64 .Values.alerts.slotRetainedBytes }}
          for: 10m
          labels: { severity: warning }
          annotations:
            summary: The slot of {{ $name }} holds back {{ "{{ $value | humanize1024 }}" }}B of WAL, which can fill the source's disk.
{{- end }}
