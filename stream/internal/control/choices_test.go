package control

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/store"
)

func TestFormat1Opens(t *testing.T) {
	c, err := loadChoices(t.Context(), store.Folder("testdata"), "v1.json")
	require.NoError(t, err)
	controls, err := c.over(detect.DefaultSettings())
	require.NoError(t, err)
	require.True(t, controls.Paused)
	require.Equal(t, 0.6, controls.Settings.Sensitivity)
	require.Equal(t, []detect.Polygon{{{0, 0}, {0.3, 0}, {0.3, 0.1}}}, controls.Settings.Ignore)
	require.Equal(t, new(0.0), controls.Settings.Zones[0].Sensitivity)
	require.Len(t, controls.Normal, 1)

	reset, err := c.with(Change{Reset: true}).over(detect.DefaultSettings())
	require.NoError(t, err)
	controls.Settings = detect.DefaultSettings()
	require.Equal(t, controls, reset, "a reset keeps the pause and the marks")
}

func TestRemovingEveryConfiguredMaskLasts(t *testing.T) {
	configured, folder := detect.DefaultSettings(), store.Folder(t.TempDir())
	configured.Ignore = []detect.Polygon{{{0, 0}, {1, 0}, {1, 1}}}
	change, err := Decode[Change]([]byte(`{"ignore": []}`))
	require.NoError(t, err)
	require.NoError(t, choices{}.with(change).save(t.Context(), folder, "c.json"))

	c, err := loadChoices(t.Context(), folder, "c.json")
	require.NoError(t, err)
	controls, err := c.over(configured)
	require.NoError(t, err)
	require.Empty(t, controls.Settings.Ignore)
}

func TestAnotherFormatIsRefused(t *testing.T) {
	folder := store.Folder(t.TempDir())
	require.NoError(t, folder.Write(t.Context(), "c.json", []byte(`{"version": 2}`)))
	_, err := loadChoices(t.Context(), folder, "c.json")
	require.ErrorContains(t, err, "c.json: format 2")
}
