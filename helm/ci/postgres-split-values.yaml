# A production set-up, with everything on.
config:
  client_auth:
    audience: [my-app]
    jwks:
      keys: [{ kty: oct, alg: HS256, kid: main, k: "!env PS_JWT_KEY" }]
syncConfig: |
  config:
    edition: 3
  streams:
    todos:
      auto_subscribe: true
      query: SELECT * FROM todos WHERE owner = auth.user_id()
ingress:
  enabled: true
  className: nginx
  host: sync.example.com
  tlsSecret: sync-tls
autoscaling:
  enabled: true
  connectionsPerPod: 10000
serviceMonitor:
  enabled: true
alerts:
  enabled: true
