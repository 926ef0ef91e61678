# A cluster on one machine. See docs/deployment.md.
x-settings: &settings
  TEMPORAL_ADDRESS: temporal:7233
  STEADYHAND_PAYLOAD_KEY: ${STEADYHAND_PAYLOAD_KEY:?Set it in .env to the output of openssl rand -hex 32}
  STEADYHAND_STORE: s3://runs
  AWS_ENDPOINT_URL: http://s3:8333
  AWS_ACCESS_KEY_ID: steadyhand
  AWS_SECRET_ACCESS_KEY: &s3-secret ${S3_SECRET:?Set it in .env to the output of openssl rand -hex 32}

x-steadyhand: &steadyhand
  build: .
  environment: *settings
  # A worker that has drained exits with 0, and stays down.
  restart: on-failure
  depends_on:
    temporal: { condition: service_started }
    bucket: { condition: service_completed_successfully }

x-worker: &worker
  <<: *steadyhand
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:9465').then((reply) => process.exit(reply.ok ? 0 : 1))"]
    start_period: 30s

services:
  temporal:
    image: temporalio/temporal:1.7.0
    command:
      - server
      - start-dev
      - --headless
      - --ip=0.0.0.0
      - --db-filename=/home/temporal/temporal.db
      - --sqlite-pragma=journal_mode=WAL
      - --dynamic-config-value=history.transferProcessorMaxPollRPS=1000
      - --dynamic-config-value=history.timerProcessorMaxTimeShift="100ms"
    volumes: [temporal:/home/temporal]
    restart: unless-stopped

  s3:
    image: chrislusf/seaweedfs:4.18
    # Only the S3 port, which asks for a key, listens beyond the container. A browser must not reach the others.
    command: server -dir=/data -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -volume.max=0 -s3 -s3.ip.bind=0.0.0.0
    environment:
      AWS_ACCESS_KEY_ID: steadyhand
      AWS_SECRET_ACCESS_KEY: *s3-secret
    volumes: [s3:/data]
    restart: unless-stopped

  bucket:
    image: chrislusf/seaweedfs:4.18
    network_mode: service:s3
    entrypoint:
      [
        sh,
        -c,
        "until echo s3.bucket.list | weed shell | grep -qw runs; do echo s3.bucket.create -name runs | weed shell; done",
      ]

  agent:
    <<: *worker
    command: worker --agent --health 9465
    # The providers' keys, which no other service gets.
    env_file: .env

  web:
    <<: *worker
    command: worker --platform web --name web-1 --health 9465
    volumes: [web-1:/data]

  serve:
    <<: *steadyhand
    command: serve --no-workers --host 0.0.0.0
    ports: [127.0.0.1:4790:4790]
    volumes: [serve:/data]

volumes:
  temporal:
  s3:
  web-1:
  serve:
