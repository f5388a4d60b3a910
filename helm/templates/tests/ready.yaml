apiVersion: v1
kind: Pod
metadata:
  name: {{ include "sluice.name" . }}-test
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  restartPolicy: Never
  automountServiceAccountToken: false
  securityContext:
    {{- toYaml .Values.podSecurityContext | nindent 4 }}
  containers:
    - name: ready
      image: {{ quote .Values.testImage }}
      command: [wget, -T, "10", -O, "-", "http://{{ include "sluice.name" . }}:{{ .Values.service.port }}/actuator/health/readiness"]
      securityContext:
        {{- toYaml .Values.securityContext | nindent 8 }}
