package main

import (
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
