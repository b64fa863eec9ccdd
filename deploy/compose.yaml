# Two replicas of Triton and the workbench, behind HAProxy. docs/operations.md says what to set first.
name: postedit

x-postedit: &postedit
  image: postedit:0.1.0
  pull_policy: never
  restart: unless-stopped
  read_only: true
  tmpfs: ["/tmp:exec,size=2g"] # uploads take up to 1 GB
  cap_drop: [ALL]

x-replica: &replica
  <<: *postedit
  init: true
  shm_size: 1gb
  mem_limit: 8gb
  cpus: 4
  stop_grace_period: 2m
  healthcheck:
    test: [CMD, curl, -fsS, -d, '{"probe":""}', "http://localhost:8000/v2/models/monitor/generate"]
    start_period: 5m

services:
  one:
    <<: *replica
    build: { context: .., dockerfile: deploy/Dockerfile }
    ports: ["127.0.0.1:8002:8002"] # metrics

  two:
    <<: *replica
    ports: ["127.0.0.1:8003:8002"]

  workbench:
    <<: *postedit
    command: [postedit, serve, --host=0.0.0.0, --pair=en-de, --pair=en-fr, "--triton-url=proxy:8001"]
    environment:
      POSTEDIT_API_KEY: ${POSTEDIT_API_KEY:?the key that guards the workbench}
      POSTEDIT_ALLOW_HOST: ${POSTEDIT_ALLOW_HOST:?the name under which people reach this machine}
    mem_limit: 6gb
    ports: ["127.0.0.1:8080:8080"] # for its metrics
    volumes: ["store:/data"]

  proxy:
    image: haproxy:3.4
    restart: unless-stopped
    environment:
      PROXY_HTTP: ":8000"
      PROXY_GRPC: ":8001"
      PROXY_TLS: ":8443"
      CERTIFICATE: /run/secrets/certificate
      ONE_HTTP: one:8000
      ONE_GRPC: one:8001
      TWO_HTTP: two:8000
      TWO_GRPC: two:8001
      WORKBENCH: workbench:8080
    ports: ["443:8443", "127.0.0.1:8000:8000", "127.0.0.1:8001:8001"]
    volumes: ["./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro"]
    secrets: [certificate]

secrets:
  certificate:
    file: tls.pem

volumes:
  store:
