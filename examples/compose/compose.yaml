# Sluice on the sample to-do app. docs/operations.md has the commands.
name: sluice

x-postgres: &postgres
  image: postgres:17
  environment:
    POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
  healthcheck:
    # Over TCP, since the server that runs the set-up scripts listens on a socket only.
    test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres]
    interval: 2s
    retries: 30

services:
  source:
    <<: *postgres
    command: [postgres, -c, wal_level=logical]
    volumes:
      - source:/var/lib/postgresql/data
      - ../../src/main/resources/dev/sluice/dev/sample.sql:/docker-entrypoint-initdb.d/sample.sql:ro

  storage:
    <<: *postgres
    volumes:
      - storage:/var/lib/postgresql/data

  sluice:
    build: ../..
    command: [start, -c, /etc/sluice/service.yaml]
    environment:
      PS_DATABASE_PASSWORD: ${POSTGRES_PASSWORD:?}
      PS_ADMIN_TOKEN: ${PS_ADMIN_TOKEN:?}
      PS_JWT_KEY: ${PS_JWT_KEY:?}
    volumes:
      - ./service.yaml:/etc/sluice/service.yaml:ro
      - ../../src/main/resources/dev/sluice/dev/sample.yaml:/etc/sluice/sync-config.yaml:ro
    ports:
      - 127.0.0.1:8080:8080
    read_only: true
    # The compression library unpacks itself here, and must be allowed to run.
    tmpfs:
      - /tmp:exec
    mem_limit: 1g
    restart: unless-stopped
    depends_on:
      source: { condition: service_healthy }
      storage: { condition: service_healthy }

volumes:
  source:
  storage:
