package controls

import (
	"context"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/store"
)

func TestControlsOfFormat1Open(t *testing.T) {
	text, err := os.ReadFile("testdata/controls-v1.json")
	require.NoError(t, err)
	var stored overrides
	require.NoError(t, store.DecodeJSON(text, overridesVersion, &stored))
	controls, err := stored.over(detect.DefaultSettings())
	require.NoError(t, err)
	require.True(t, controls.Paused)
	require.Equal(t, 0.6, controls.Settings.Sensitivity)
	require.Equal(t, []detect.Polygon{{{0, 0}, {0.3, 0}, {0.3, 0.1}}}, controls.Settings.Ignore)
	require.Equal(t, new(0.0), controls.Settings.Zones[0].Sensitivity)
	require.Len(t, controls.Normal, 1)

	reset, err := stored.with(Change{Reset: true}, Config{}, time.Now()).over(detect.DefaultSettings())
	require.NoError(t, err)
	controls.Settings = detect.DefaultSettings()
	require.Equal(t, controls, reset, "a reset keeps the pause and the marks")
}

func loaded(t *testing.T, in store.Store, settings detect.Settings) *Controller {
	c := New("gate", in, fault.NewReporter(nil))
	require.NoError(t, c.Load(t.Context(), Config{Settings: settings}))
	return c
}

func TestAChangeWaitsAMomentForACameraThatIsStarting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := New("gate", store.Folder(t.TempDir()), fault.NewReporter(nil))
		require.ErrorIs(t, c.Change(t.Context(), Change{}), ErrNotLoaded)
		time.AfterFunc(loadPatience/2, func() { _ = c.Load(t.Context(), Config{Settings: detect.DefaultSettings()}) })
		require.NoError(t, c.Change(t.Context(), Change{}))
	})
}

func TestRemovingEveryConfiguredMaskLasts(t *testing.T) {
	settings, folder := detect.DefaultSettings(), store.Folder(t.TempDir())
	settings.Ignore = []detect.Polygon{{{0, 0}, {1, 0}, {1, 1}}}
	require.NoError(t, loaded(t, folder, settings).Change(t.Context(),
		Change{Values: Values{Ignore: &[]detect.Polygon{}}}))
	require.Empty(t, loaded(t, folder, settings).Status().Ignore)
}

// A slowStore's writes wait for their outcome.
type slowStore struct {
	store.Folder
	outcome chan error
}

func (s slowStore) Write(context.Context, string, []byte) error { return <-s.outcome }

func TestASlowOrFailedSaveShowsTheOldValue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		files := slowStore{store.Folder(t.TempDir()), make(chan error)}
		c, changed := loaded(t, files, detect.DefaultSettings()), make(chan error)
		go func() { changed <- c.Change(t.Context(), Change{Values: Values{Sensitivity: new(0.9)}}) }()
		synctest.Wait()
		require.Equal(t, 0.5, c.Status().Sensitivity)
		files.outcome <- os.ErrPermission
		require.ErrorContains(t, <-changed, "nothing was changed")
		require.Equal(t, 0.5, c.Status().Sensitivity)
	})
}
