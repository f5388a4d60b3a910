# The smallest set-up: one pod.
layout: unified
api:
  replicas: 1
