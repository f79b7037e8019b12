package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/config"
)

// These tests hold the present code to what the latest release's user docs show, of which
// testdata/release has a copy.

func TestTheReleasesFlagsAreStillTaken(t *testing.T) {
	t.Parallel()
	for line := range strings.Lines(readFile(t, "testdata/release/flags.txt")) {
		command, flags, _ := strings.Cut(line, ":")
		help := succeed(t, append(strings.Fields(command), "--help")...).Stdout.String()
		require.Contains(t, help, "Usage:\n  oddcam "+command)
		for flag := range strings.FieldsSeq(flags) {
			require.Regexp(t, `(?m)^ +(-\w, )?`+flag+`\s`, help, command)
		}
	}
}

func TestTheReleasesConfigFilesAreStillTaken(t *testing.T) {
	for _, name := range []string{"HUB_URL", "GATE_URL", "A_SECRET"} {
		t.Setenv(name, "rtsp://127.0.0.1")
	}
	files := glob(t, "testdata/release/*.yaml")
	require.NotEmpty(t, files)
	for _, path := range files {
		c, err := config.Load(path)
		require.NoError(t, err)
		require.NoError(t, c.Validate(), path)
	}
}

// sinceTheRelease has what an example shows that is no promise: where our own test server is, and
// in which frame the detector first sees a walker.
var sinceTheRelease = strings.NewReplacer(
	"internal/natstest", "internal/nats/natstest",
	"armed in (24,252)-(84,312)", "armed in (0,252)-(72,312)",
)

// Each example takes the place of today's, and runs.
func TestTheReleasesExamplesStillRun(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles several packages")
	}
	t.Parallel()
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	replaced, packages := map[string]string{}, []string{}
	for _, path := range glob(t, root, "cmd/oddcam/testdata/release/*.go.txt") {
		dir := filepath.Join(root, strings.ReplaceAll(strings.TrimSuffix(filepath.Base(path), ".go.txt"), "-", "/"))
		example := sinceTheRelease.Replace(readFile(t, path))
		replaced[filepath.Join(dir, "example_test.go")] = writeFile(t, filepath.Join(t.TempDir(), "example.go"), example)
		packages = append(packages, dir)
	}
	require.NotEmpty(t, packages)
	overlay, err := json.Marshal(map[string]any{"Replace": replaced})
	require.NoError(t, err)
	// Without OpenCV they link in a moment, and none of them decodes.
	args := []string{
		"-n", "19", "go", "test", "-tags", "noopencv", "-run", "^Example", "-overlay",
		writeFile(t, t.TempDir()+"/overlay.json", string(overlay)),
	}
	output, err := exec.CommandContext(t.Context(), "nice", append(args, packages...)...).CombinedOutput()
	require.NoError(t, err, string(output))
}
