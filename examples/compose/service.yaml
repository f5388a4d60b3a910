replication:
  connections:
    - type: postgresql
      uri: postgresql://postgres@source/postgres
      password: !env PS_DATABASE_PASSWORD
      sslmode: disable
storage:
  type: postgresql
  uri: postgresql://postgres@storage/postgres
  password: !env PS_DATABASE_PASSWORD
  sslmode: disable
sync_config:
  path: sync-config.yaml
client_auth:
  audience: [sluice-example]
  jwks:
    keys: [{ kty: oct, alg: HS256, kid: example, k: !env PS_JWT_KEY }]
healthcheck:
  probes:
    use_http: true
api:
  tokens: [!env PS_ADMIN_TOKEN]
