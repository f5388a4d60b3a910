# The store's password comes from a Secret that another chart made.
config:
  storage:
    type: mongodb
    database: sluice
    username: sluice
    password: "!env PS_STORAGE_PASSWORD"
env:
  - name: PS_STORAGE_PASSWORD
    valueFrom:
      secretKeyRef: { name: mongodb-sluice, key: password }
