package config

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/service"
)

func parsed(t *testing.T, text string) *Config {
	c, err := parse(strings.NewReader(text), "/etc/oddcam")
	require.NoError(t, err)
	return c
}

func TestTheDocumentedValuesAreTheDefaults(t *testing.T) {
	documented, err := Load("../../../../configs/oddcam.yaml")
	require.NoError(t, err)
	require.Equal(t, parsed(t, "cameras: {front-door: {source: 'rtsp://127.0.0.1:8554/stream'}}"), documented)
}

const example = `state: state
defaults:
  sensitivity: ${SENSITIVITY}
  warmup: 2m
cameras:
  gate:
    source: rtsp://cam/a
    username: admin
    password: ${PASSWORD}
    warmup: 5s
    ignore:
      - [[0, 0], [1, 0], [1, 0.1]]
    zones:
      road: {polygon: [[0, 0], [1, 0], [1, 1]], sensitivity: 0}
      path: {polygon: [[0, 0], [0, 1], [1, 1]]}
  7: {source: 0}
`

func TestOverridesAndTheEnvironment(t *testing.T) {
	t.Setenv("SENSITIVITY", "0.7")
	t.Setenv("PASSWORD", "a: @/#?%+")
	c := parsed(t, example)
	require.Equal(t, "/etc/oddcam/state", c.State)
	require.Equal(t, service.Camera{
		Source: capture.NewSource("rtsp://admin:a%3A%20%40%2F%23%3F%25+@cam/a"),
		Settings: detect.Settings{
			Sensitivity: 0.7, Warmup: 5 * time.Second, RefitPeriod: 10 * time.Minute,
			Ignore: []detect.Polygon{{{0, 0}, {1, 0}, {1, 0.1}}},
			Zones: []detect.Zone{
				{Name: "path", Polygon: detect.Polygon{{0, 0}, {0, 1}, {1, 1}}},
				{Name: "road", Polygon: detect.Polygon{{0, 0}, {1, 0}, {1, 1}}, Sensitivity: new(0.0)},
			},
		},
	}, c.Cameras["gate"])
	require.Equal(t, 2*time.Minute, c.Cameras["7"].Settings.Warmup)
	require.True(t, c.Cameras["7"].Source.IsLive())

	windows := strings.ReplaceAll(example, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	require.NoError(t, err)
	require.Equal(t, c, parsed(t, "\uFEFF"+windows))
	require.Equal(t, c, parsed(t, wide))
	require.Equal(t, c, parsed(t, "---\n# a title\n---\n"+example+"---\n"), "empty documents are nothing")
}

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	t.Setenv("ODDCAM_EMPTY", "")
	const camera = "cameras:\n  a:\n    source: x.mp4\n"
	for text, want := range map[string]string{
		"":                                               "no cameras",
		camera + "    sensitivty: 1":                     `line 4: unknown key "sensitivty"`,
		camera + "    sensitivity: 0,5":                  "line 4: expected a number",
		camera + "    sensitivity: 5":                    "line 4: sensitivity 5 is not between 0 and 1",
		camera + "    warmup: 30":                        "line 4: expected a duration",
		camera + "    fps: -1":                           "line 4: fps -1",
		camera + "    password: ${ODDCAM_UNSET}":         "line 4: ${ODDCAM_UNSET} is not set",
		camera + "    password: s3cret":                  "line 4: a login needs",
		camera + "    ignore: [[[0,0],[640,0],[0,480]]]": "line 4: ignore: corner [640 0] is outside",
		camera + "    zones: {z: {sensitivity: 1}}":      `zone "z": a polygon needs 3 to 100 corners`,
		camera + "  a: {source: y.mp4}":                  `line 4: mapping key "a" already defined`,
		camera + "  b.c: {source: y.mp4}":                `line 4: camera ID "b.c"`,
		camera + "  b:":                                  "line 4: no source",
		camera + "  b: rtsp://s3cret@cam":                "line 4: wrong kind of value",
		camera + "fleet: {join: true}":                   "line 4: a worker gets its cameras from the fleet",
		camera + "fleet: {join: yes please}":             "line 4: expected true or false",
		camera + "---\ncameras: {b: {source: y.mp4}}":    "line 4: --- starts a second document",
		camera + "  null: {source: y.mp4}":               "line 4: YAML reads the name null as no name at all",
		camera + "    zones: {~: {}}":                    "line 4: YAML reads the name ~",
		camera + "token: ${ODDCAM_EMPTY}":                "line 4: ${ODDCAM_EMPTY} is empty, which would turn the token off",
		camera + "nats: {token: '${ODDCAM_EMPTY}'}":      "line 4: ${ODDCAM_EMPTY} is empty",
		"fleet: {join: true, variables: [a-b]}":          "line 1: a camera variable's name",
		camera + "    transport: quic":                   `line 4: transport "quic" is neither`,
		camera + "    fingerprint: AB:CD":                "line 4: a fingerprint must be",
		camera + "    evidence_source: y.mp4":            "line 4: an evidence source must be a URL",
		camera + "defaults: {refit_period: 1ms}":         "line 4: refit period",
		camera + strings.Repeat("#", 2<<20):              "larger than 1 MiB",
	} {
		_, err := parse(strings.NewReader(text), ".")
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "s3c")
	}
}
