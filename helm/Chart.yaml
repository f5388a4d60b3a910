apiVersion: v2
name: sluice
description: Keeps the right part of a Postgres database on every device.
type: application
version: 0.1.0
appVersion: 0.1.0-SNAPSHOT
kubeVersion: ">=1.27.0-0"
