# docker compose up                    the service, on http://127.0.0.1:8000
# docker compose up --scale worker=3   with more workers
# docker compose --profile s3 up       with an S3-compatible store; docs/operating.md has its settings
name: autok

x-autok: &autok
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  read_only: true
  tmpfs: ["/tmp:mode=1777"]
  volumes: ["jobs:/redis-data:ro"] # to see how full its disk is
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    redis:
      condition: service_healthy

# Those with no value are taken from your environment, if they are set there.
x-shared: &shared
  AUTOK_REDIS_URL: redis://redis:6379/0
  AUTOK_REDIS_FOLDER: /redis-data
  AUTOK_DATA_URLS:
  AWS_ENDPOINT_URL:
  AWS_REGION:
  AWS_ACCESS_KEY_ID:
  AWS_SECRET_ACCESS_KEY:
  AWS_SESSION_TOKEN:

services:
  redis:
    image: redis:8-alpine
    command:
      - redis-server
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --save
      - ""
      - --maxmemory-policy
      - noeviction
      - --aof-use-rdb-preamble
      - "no"
    restart: unless-stopped
    volumes: ["jobs:/data"]
    healthcheck:
      test: ["CMD-SHELL", "redis-cli ping | grep -q PONG"]
      interval: 2s
      start_period: 10m

  api:
    <<: *autok
    # Open inside the container's network, and published on this machine's loopback alone.
    command: ["api", "--host", "0.0.0.0", "--port", "8000", "--allow-open-access"]
    ports: ["127.0.0.1:${AUTOK_PORT:-8000}:8000"]
    environment:
      <<: *shared
      AUTOK_ALLOWED_HOSTS: api,${AUTOK_ALLOWED_HOSTS:-localhost}
      AUTOK_API_KEYS: ${AUTOK_API_KEYS:-}
      AUTOK_WEBHOOK_URLS: ${AUTOK_WEBHOOK_URLS:-}
      AUTOK_WEBHOOK_SECRET: ${AUTOK_WEBHOOK_SECRET:-}
    healthcheck:
      test: ["CMD", "python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 1m

  worker:
    <<: *autok
    command: ["worker"]
    environment: *shared
    healthcheck:
      test: ["CMD", "python", "-m", "autok_worker", "--check"]
      interval: 30s
      start_period: 5m

  s3:
    profiles: [s3]
    image: chrislusf/seaweedfs:4.18
    # Only its S3 gateway listens beyond the container.
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.telemetry=false
      - -s3=true
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
    restart: unless-stopped
    ports: ["127.0.0.1:8333:8333"]
    volumes: ["tables:/data"]
    environment:
      AWS_ACCESS_KEY_ID:
      AWS_SECRET_ACCESS_KEY:

volumes:
  jobs:
  tables:
