# Settings for `oddcam run --config FILE`. Each is shown with its default.
#
# `oddcam check --config FILE` validates the file and tries each camera. SIGHUP
# reloads `defaults`, `cameras` and `notify`; the rest needs a restart.
#
# ${NAME} in a value is replaced from the environment. Relative paths start from
# this file's folder.

nats:
  # The server to publish to, or several with commas. Empty: embed a server.
  url: ""
  # Where the embedded server listens. Beyond loopback it needs a token.
  listen: 127.0.0.1:4222
  # A hub for the embedded server to join as a leaf node, as in site.yaml, and the
  # domain of its JetStream. The credentials and PEM files below are then for it.
  hub: ""
  hub_domain: hub
  # A token for either server, such as ${NATS_TOKEN}.
  token: ""
  # A .creds file.
  credentials: ""
  # PEM files for TLS: the authority to trust, and a client certificate and key.
  ca: ""
  cert: ""
  key: ""

# A worker shares the cameras of `oddcam cameras` with the others on `nats.url`.
# Its file has no `cameras`, and its `state` and `defaults` are not used.
fleet:
  join: false
  # Its name. Empty: that of the machine.
  worker: ""
  # The most cameras that it takes. 0: six for each core.
  capacity: 0
  # The only environment variables that the fleet's cameras may use. * stands for any
  # characters. With no list they may use none.
  #   variables: [GATE_PASSWORD, CAMERA_*]

# Snapshots and clips. The oldest go first.
evidence:
  max_age: 168h
  max_mib: 2048

# Where the page, /metrics, /healthz and /readyz are served. Empty: nowhere.
listen: 127.0.0.1:8080
# The page's token, such as ${ODDCAM_TOKEN}. It guards the embedded NATS server's
# controls and pictures too. An address or a name beyond loopback needs one.
token: ""
# Other names by which the page is reached, as through a proxy.
allow_hosts: []
# The page's URL as a phone reaches it, for the links in notifications.
public_url: ""
# The origins that may show the page in a frame, such as https://home.example.org.
embed: []

# The folder of the network's files, or none for pixels alone. Empty: $ODDCAM_NETWORK, or
# else those that came with the package, or else download them once.
network: ""

# A URL of Healthchecks or Uptime Kuma, which then tells you if oddcam or its machine dies.
# It is requested each minute, while every camera is judged and alerts can leave.
heartbeat: ""

# Ways to tell people. Each needs its type, and the keys marked with that type.
#   notify:
#     - type: ntfy                 # or webhook, email or command
#       name: phone                # for the log, the page and the metrics
#       url: https://ntfy.sh       # ntfy: a topic, or a server to make a secret one on
#                                  # webhook; email: smtp://user:password@host:587
#       token: ${NTFY_TOKEN}       # ntfy, webhook: sent as a bearer token
#       secret: ${HOOK_SECRET}     # webhook: signs the body
#       from: oddcam@example.org   # email
#       to: [owner@example.org]    # email
#       ca: mail-ca.pem            # email: who signed the server's certificate
#       command: [./ring, --loud]  # command: the program and its arguments
#       cameras: [front-door]      # only these cameras,
#       zones: [driveway]          # these zones,
#       kinds: [armed, too_fast]   # these kinds,
#       labels: [person, vehicle]  # these things (see docs/labels.md),
#       animals: false             # no small animals,
#       min_score: 2               # from this score,
#       hours: [Mon-Fri 18:00-08:00]  # and in these windows
#       time_zone: Europe/Berlin   # of the hours and the digest; the default is each camera's
#       cooldown: 10m              # the least time between two of a camera's events; default 0s
#       events: true               # false leaves only trouble and the digest
#       trouble: true              # false: nothing of a camera that is not being judged
#       digest: "08:00"            # a daily digest at this time, or with "Sat 08:00" a weekly one; default none
notify: []

# The broker that Home Assistant uses.
mqtt:
  # Such as tcp://127.0.0.1:1883 or ssl://broker:8883. Empty: no MQTT.
  url: ""
  username: ""
  password: ""
  # PEM files for TLS: the authority to trust, and a client certificate and key.
  ca: ""
  cert: ""
  key: ""
  # The start of oddcam's topics. Empty: oddcam.
  topic: ""
  # Empty: homeassistant.
  discovery_prefix: ""
  # A Frigate on the same broker gives events its labels too: see docs/frigate.md.
  frigate:
    # Where its config is read, and a browser reaches it. Empty: events have no link to it.
    url: ""
    # Its topic_prefix. Empty: frigate.
    topic: ""
    # cameras:                       # those that it names or sees otherwise
    #   gate: {name: front_gate, width: 1280, height: 720}

# The folder that keeps models, alerts, evidence and changes made on the page.
# Empty: one under $XDG_STATE_HOME/oddcam, or none if every camera is a recording.
state: ""

# Each camera may override these.
defaults:
  # From 0 to 1. At 0.5 the camera aims at about two events a day, once it has
  # some hours of history. Each 0.25 more multiplies that by ten.
  sensitivity: 0.5
  # Other sensitivities for weekly windows, such as {"22:00-06:00": 0.7}.
  sensitivity_during: {}
  # While armed, any real movement is an event. true, false, weekly windows, or
  # all times outside opening hours. "oddcam check" draws the week.
  #   armed: ["22:00-06:00", "Sat,Sun"]
  #   armed: {outside: ["Mon-Sat 08:00-19:00"]}
  armed: false
  # How long a camera with no model learns before it watches.
  warmup: 30s
  # How often the dictionary and the threshold are fitted again.
  refit_period: 10m
  # A frame rate to use in place of the source's own timing. 0: use the source's.
  fps: 0
  # Where the camera is, such as Europe/Berlin, for the time of day. Empty: this
  # machine's time zone.
  time_zone: ""
  # opencv reads every source with GoCV's VideoCapture. Empty: the fastest way.
  capture: ""
  # RTSP over tcp or udp. Empty: TCP, or UDP if the camera has no other.
  transport: ""
  # How long a camera may send nothing before it is dialled again. 0s: 4s, or 20s
  # for HLS. A slow camera gets two and a half times its pace, and at least 20s.
  timeout: 0s
  # How often to ask a URL that gives one picture a request, from 100ms to 30m.
  # 0s: 100ms. Pictures over 1.5s apart show no movement, which makes a slow camera.
  poll: 0s
  # For rtsps:// and https://, a PEM file of the authority that must have signed
  # the camera's certificate. With neither this nor `fingerprint`, one that no
  # authority vouches for is remembered on first use.
  ca: ""
  # Decode in hardware: vaapi, cuda, v4l2m2m, or another of FFmpeg's names. Untested.
  hardware: ""

cameras:
  # The key is the camera's ID: letters, digits, _ and -.
  front-door:
    # An RTSP or HTTP URL, a device, a video file or a folder. It has no default.
    source: rtsp://127.0.0.1:8554/stream
    # A larger H.264 or H.265 stream of the same view, for snapshots and clips. It is
    # not decoded until an event needs it, so `source` can be the camera's small stream.
    evidence_source: ""
    # The SHA-256 that the camera's certificate must have, for one that it signed itself.
    fingerprint: ""
    # A login for both URLs. Any character may be used, as in ${DOOR_PASSWORD}.
    username: ""
    password: ""
    # A model to start from. The camera goes on from what it learns, until this is another.
    model: ""
    # Polygons where nothing counts. A corner is [x, y], in fractions of the
    # picture from its top left. For a clock in that corner:
    #   ignore:
    #     - [[0, 0], [0.3, 0], [0.3, 0.08], [0, 0.08]]
    ignore: []
    # Named polygons, which alerts mention. Each may have its own sensitivity,
    # be armed, and tell only of what stays for so long:
    #   zones:
    #     driveway:
    #       polygon: [[0, 0.5], [1, 0.5], [1, 1], [0, 1]]
    #       sensitivity: 0.6
    #       armed: [22:00-06:00]
    #       stay: 10m
    zones: {}
