package config

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/service"
)

func TestAListedCameraIsTheOneOfTheFile(t *testing.T) {
	t.Setenv("SENSITIVITY", "0.7")
	list, err := parseList(strings.NewReader(example), "/etc/oddcam")
	require.NoError(t, err)
	written, err := json.Marshal(list.Cameras["gate"])
	require.NoError(t, err)
	stored, err := os.ReadFile("testdata/definition-v1.json")
	require.NoError(t, err)

	t.Setenv("PASSWORD", "a: @/#?%+")
	want := parsed(t, example).Cameras["gate"]
	want.Loop = true
	for _, text := range [][]byte{written, stored} {
		definition, err := ParseDefinition(text)
		require.NoError(t, err)
		got, err := definition.camera(expand)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	_, err = ParseDefinition([]byte(`{"version": 4}`))
	require.ErrorContains(t, err, "has format 4")
}

func TestNoSecretIsListed(t *testing.T) {
	const secret, accepted = "stores no secret", ""
	for address, want := range map[Address]string{
		{Source: "rtsp://admin:s3cret@cam/a"}:                           secret,
		{Source: "rtsp://admin:s3cret${X}@cam/a"}:                       secret,
		{Source: "http://cam/a?password=s3cret"}:                        secret,
		{Source: "admin:s3cret@cam/a"}:                                  secret,
		{Source: "clips/today.mp4"}:                                     accepted,
		{Source: "${CAMERA}?password=s3cret"}:                           secret,
		{Source: "${SCHEME}://admin:s3cret@cam/a"}:                      secret,
		{Source: "rtsp://cam/a", Username: "admin", Password: "s3cret"}: secret,
		{Source: "http://cam/${ODDCAM_NATS_TOKEN}"}:                     "is the worker's own",
		{Source: "rtsp://cam/a", Password: "${X}"}:                      "a login needs",
		{Source: "rtsp://admin:${X}@cam/a?channel=1&token=${Y}"}:        accepted,
		{Source: "${CAMERA}", Username: "admin", Password: "${X}"}:      accepted,
	} {
		_, err := Define(address, ".", service.Camera{})
		if want == accepted {
			require.NoError(t, err, address)
		} else {
			require.ErrorContains(t, err, want, address)
			require.NotContains(t, err.Error(), "s3cret")
		}
	}
}

func TestAWorkerNamesTheVariablesThatCamerasMayUse(t *testing.T) {
	t.Setenv("CAMERA_1", "s3cret")
	definition := []byte(`{"version": 1, "source": "rtsp://cam/a", "username": "admin", "password": "${CAMERA_1}"}`)
	for text, allowed := range map[string]bool{
		"": false, ", variables: [CAMERA_*]": true, ", variables: [CAMERA]": false, ", variables: []": false,
	} {
		_, err := parsed(t, "fleet: {join: true"+text+"}").Variables.Camera(definition)
		require.Equal(t, allowed, err == nil, text)
	}
}

func TestSettingsForReadingNeedFormat2(t *testing.T) {
	const file = `defaults: {transport: UDP, timeout: 30s}
cameras:
  gate: {source: 'rtsps://cam/small', evidence_source: 'rtsps://cam/large', ca: ca.pem, hardware: vaapi}`
	list, err := parseList(strings.NewReader(file), "/etc/oddcam")
	require.NoError(t, err)
	written, err := json.Marshal(list.Cameras["gate"])
	require.NoError(t, err)
	require.Contains(t, string(written), `"version":2`)
	stored, err := os.ReadFile("testdata/definition-v2.json")
	require.NoError(t, err)

	want := parsed(t, file).Cameras["gate"]
	want.Loop = true
	require.Equal(t, capture.Settings{Transport: "udp", Timeout: 30 * time.Second, CA: "/etc/oddcam/ca.pem",
		Hardware: "vaapi"}, want.EvidenceSource.Settings())
	for _, text := range [][]byte{written, stored} {
		got, err := Allowlist(nil).Camera(text)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func TestAPollingPeriodNeedsFormat3(t *testing.T) {
	const file = `{defaults: {poll: 1m}, cameras: {yard: {source: 'http://cam/now.jpg', poll: 10m}}}`
	list, err := parseList(strings.NewReader(file), "/etc/oddcam")
	require.NoError(t, err)
	require.Equal(t, 3, list.Cameras["yard"].Version)
	written, err := json.Marshal(list.Cameras["yard"])
	require.NoError(t, err)
	stored, err := os.ReadFile("testdata/definition-v3.json")
	require.NoError(t, err)
	for _, text := range [][]byte{written, stored} {
		got, err := Allowlist(nil).Camera(text)
		require.NoError(t, err)
		require.Equal(t, capture.Settings{Poll: 10 * time.Minute}, got.Source.Settings())
	}
	for _, poll := range []string{"99ms", "31m", "-1s"} {
		_, err := parseList(strings.NewReader(strings.Replace(file, "1m", poll, 1)), "/")
		require.ErrorContains(t, err, "is not from 100ms to 30m")
	}
}
