# A remote site: `oddcam run --config site.yaml`. Its embedded NATS server joins the
# hub of hub.conf as a leaf node. While the uplink is broken, alerts and their
# evidence wait in the state folder, and the site's own subscribers and page go on.
#
# The hub lists each site's camera IDs, which must differ across its sites. oddcam.yaml has every key.

nats:
  # Such as tls://quarry:PASSWORD@hub.example.org:7422
  hub: ${HUB_URL}
  # The authority that signed the hub's certificate. Leave it out if that is a public one.
  ca: hub-ca.pem

state: state

cameras:
  quarry-gate:
    source: ${GATE_URL}
