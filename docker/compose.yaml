# The demo scene, published to a NATS server of its own:
#
#   ODDCAM_TOKEN=a-password docker compose -f docker/compose.yaml up
#
# The page is on http://127.0.0.1:8080, and `ODDCAM_NATS_TOKEN=a-password oddcam watch` hears the alerts.
name: oddcam

services:
  nats:
    image: nats:2.15-alpine
    command: [--config, /etc/oddcam-nats.conf]
    configs: [{ source: nats, target: /etc/oddcam-nats.conf }]
    environment:
      # The server would take a token that starts with a digit for a number.
      QUOTED_TOKEN: '"${ODDCAM_TOKEN}"'
    ports: ["127.0.0.1:4222:4222"]
    volumes: ["nats:/data"]
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:8222/healthz"]
      interval: 5s
    restart: unless-stopped

  oddcam:
    build: { context: .., dockerfile: docker/Dockerfile }
    # For your own cameras, mount a config file, and put `run, --config, FILE` for `demo`.
    command: [demo, --nats, "nats://nats:4222", --listen, ":8080", --state, /var/lib/oddcam]
    environment:
      ODDCAM_TOKEN: ${ODDCAM_TOKEN:?set it to the password that the page is to ask for}
      ODDCAM_NATS_TOKEN: ${ODDCAM_TOKEN}
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["state:/var/lib/oddcam"]
    depends_on:
      nats: { condition: service_healthy }
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    restart: unless-stopped

configs:
  nats:
    content: |
      http_port: 8222
      authorization { token: $$QUOTED_TOKEN }
      jetstream { store_dir: /data, sync_interval: always }

volumes:
  nats:
  state:
