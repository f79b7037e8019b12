# The keys that oddcam.yaml shows only in its comments.
fleet: {variables: [GATE_PASSWORD, CAMERA_*]}
notify:
  - type: ntfy
    name: phone
    url: https://ntfy.example.org/shop
    token: ${A_SECRET}
    cameras: [front-door]
    zones: [driveway]
    kinds: [too_fast, crowd_scatter, wrong_direction, unusual_place, unusual_shape, stays_too_long, unusual_scene, unusual_time, armed]
    min_score: 2
    hours: [Mon-Fri 18:00-08:00]
    time_zone: Europe/Berlin
    cooldown: 10m
    events: true
    trouble: true
    digest: "08:00"
  - {type: webhook, url: "https://example.org", secret: "${A_SECRET}"}
  - {type: email, url: "smtp://example.org", from: oddcam@example.org, to: [owner@example.org]}
  - {type: command, command: [./ring, --loud]}
cameras:
  front-door:
    source: rtsp://127.0.0.1:8554/stream
    armed: [Mon-Sat 19:00-08:00, Sun]
    sensitivity_during: {"12:00-14:00": 0.4}
    ignore:
      - [[0, 0], [0.3, 0], [0.3, 0.08], [0, 0.08]]
    zones:
      driveway:
        polygon: [[0, 0.5], [1, 0.5], [1, 1], [0, 1]]
        sensitivity: 0.6
        armed: [22:00-06:00]
