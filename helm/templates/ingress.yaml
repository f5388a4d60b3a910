{{- if .Values.ingress.enabled }}
{{- $backend := dict "service" (dict "name" (include "sluice.name" .) "port" (dict "name" "http")) | toJson }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ include "sluice.name" . }}
  labels:
    {{- include "sluice.labels" . | nindent 4 }}
  {{- with .Values.ingress.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - hosts: [{{ quote $.Values.ingress.host }}]
      secretName: {{ quote . }}
  {{- end }}
  rules:
    - host: {{ quote .Values.ingress.host }}
      http:
        paths:
          {{- /* Not the prefix /sync, through which some proxies would let /sync/../api. */}}
          - path: /sync/stream
            pathType: Exact
            backend: {{ $backend }}
          - path: /sync/checkpoint-request
            pathType: Exact
            backend: {{ $backend }}
          - path: /write-checkpoint2.json
            {{- /* Some versions of ingress-nginx refuse a dot in an exact path. */}}
            pathType: ImplementationSpecific
            backend: {{ $backend }}
{{- end }}
