# split: API pods serve clients, and replication pods read the source. unified: every pod does both.
layout: split

image:
  # Build the image from the Dockerfile, push it, and name it here.
  repository: sluice
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# The Secret whose keys become environment variables. The chart never creates it.
existingSecret: sluice
# Further variables, as in a container: JAVA_OPTS, or a key of another Secret.
env: []

# The service file. Put "!env PS_NAME" in quotes, or Helm drops the tag.
config:
  port: 8080
  replication:
    connections:
      - type: postgresql
        uri: "!env PS_SOURCE_URI"
  storage:
    type: postgresql
    uri: "!env PS_STORAGE_URI"
  api:
    tokens: ["!env PS_ADMIN_TOKEN"]
  healthcheck:
    probes:
      # Without it a replication pod opens no port for its probes.
      use_http: true
  telemetry:
    prometheus_port: 9090
  system:
    logging:
      format: json

# The text of the sync config. If empty, deploy one through the admin API.
syncConfig: ""

# The pods that serve clients. In the unified layout these are the only pods.
api:
  replicas: 2
  resources:
    requests: { cpu: 500m, memory: 1Gi }
    limits: { memory: 1Gi }

# One pod replicates, and the others stand by.
replication:
  replicas: 2
  resources:
    requests: { cpu: 500m, memory: 1Gi }
    limits: { memory: 1Gi }

service:
  type: ClusterIP
  port: 80
  annotations: {}

# Routes the clients' paths only. The admin API, health and metrics stay inside the cluster.
ingress:
  enabled: false
  className: ""
  host: ""
  # The Secret with the host's certificate.
  tlsSecret: ""
  # A proxy must pass each line on at once, and leave streams and WebSockets open.
  annotations:
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "3600"
    # A client's request lists every bucket that it holds.
    nginx.ingress.kubernetes.io/proxy-body-size: 21m

# Scales the pods that serve clients.
autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 10
  cpuPercent: 70
  # Open streams per pod, or 0 to leave them out. Needs an adapter for custom metrics.
  connectionsPerPod: 0

# Applies to each deployment of more than one pod.
disruptionBudget:
  enabled: true
  maxUnavailable: 1

# These two need the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
alerts:
  enabled: false
  labels: {}
  lagSeconds: 60
  slotRetainedBytes: 5368709120

# How long a pod keeps serving after it is told to stop, while proxies learn to avoid it.
drainSeconds: 5

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  seccompProfile: { type: RuntimeDefault }
securityContext:
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: { drop: [ALL] }

podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}

# The image of `helm test`. It needs wget.
testImage: busybox:1.37
