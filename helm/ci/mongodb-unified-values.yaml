layout: unified
config:
  storage:
    type: mongodb
    database: sluice
