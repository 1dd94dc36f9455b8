# Put DOMAIN and POSTGRES_PASSWORD (letters and digits) in a .env beside this file, then: docker compose up -d
x-waypost: &waypost
  build: { context: ../.., dockerfile: platform/deploy/Dockerfile }
  restart: unless-stopped
  init: true
  environment:
    DATABASE_URL: postgres://waypost:${POSTGRES_PASSWORD:?}@postgres/waypost
    REDIS_URL: redis://redis/0
    WAYPOST_PUBLIC_ADDRESS: https://${DOMAIN:?}
  volumes: ["data:/data"]
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }

services:
  web:
    <<: *waypost
    command: serve --host 0.0.0.0 --processes 4 --no-worker
  worker:
    <<: *waypost
    command: worker
    cpu_shares: 200 # of 1,024: pages come first when the processor is busy
    deploy: { replicas: 2 }
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment: { POSTGRES_USER: waypost, POSTGRES_PASSWORD: "${POSTGRES_PASSWORD:?}" }
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck: { test: pg_isready -h 127.0.0.1 -U waypost, interval: 5s }
  redis:
    image: redis:7
    restart: unless-stopped
  proxy:
    image: caddy:2
    restart: unless-stopped
    environment: { DOMAIN: "${DOMAIN:?}", WAYPOST_UPSTREAM: "web:8000" }
    ports: ["80:80", "443:443"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "caddy:/data"]

volumes: { data: {}, postgres: {}, caddy: {} }
