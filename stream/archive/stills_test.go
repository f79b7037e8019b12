package archive

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/require"
)

// folderOf makes a folder of empty pictures.
func folderOf(t *testing.T, folder, names string) Clip {
	clip := Clip{Name: folder, Path: filepath.Join(t.TempDir(), folder)}
	require.NoError(t, os.Mkdir(clip.Path, 0o750))
	for name := range strings.FieldsSeq(names) {
		require.NoError(t, os.WriteFile(filepath.Join(clip.Path, name+".jpg"), nil, 0o600))
	}
	return clip
}

func TestStillsAreAtTheTimesInTheirNames(t *testing.T) {
	start := time.Date(2020, time.November, 18, 14, 5, 0, 0, east)
	for names, want := range map[string]string{
		"b_20201118_140500 a_20201118_141500 c_20201119_140500": "[0s 10m0s 24h0m0s]",
		"20201118_140500 20201118_140501 20201118_140502":       "[0s 1s 2s]",
		"14-05-00 14-05-01 14-05-02":                            "[0s 1s 2s]",
		"1605704700000 1605704700250 1605704703000":             "[0s 250ms 3s]",
		"20201118_140500.000 20201118_140500.125":               "[0s 125ms]",
		"20201118140500-00 20201118140500-01 20201118140509-00": "[0s 500ms 9s]",
		"20201118_140500": "[0s]",
	} {
		clip := folderOf(t, "2020-11-18", names)
		require.Equal(t, want, fmt.Sprint(clip.Stills(east).Times), names)
		require.WithinDuration(t, start, clip.StartTime(east), 0, names)
	}
}

func TestNumberedFramesAreNotStills(t *testing.T) {
	for _, names := range []string{
		"001 002 003", "000001 000002 000003", "0058 0059 0060", "20201118_0001 20201118_0002",
		"20201118_140500_001 20201118_140500_002",
	} {
		require.Zero(t, folderOf(t, "2020-11-18", names).Stills(east), names)
	}
}

func TestPicturesWithNoTimeAreNamed(t *testing.T) {
	most := folderOf(t, "yard", "20201118_140500 20201118_141500 latest").Stills(east)
	require.Len(t, most.Paths, 2)
	require.Equal(t, 10*time.Minute, most.Period())
	require.Equal(t, "latest.jpg", filepath.Base(most.Untimed[0]))

	few := folderOf(t, "yard", "1 2 20201118_140500").Stills(east)
	require.Empty(t, few.Paths)
	require.Len(t, few.Untimed, 2)
}

func TestStillsCrossAChangeOfTheClocks(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	for names, want := range map[string]string{
		"20250330_015000 20250330_030000":                       "[0s 10m0s]",
		"20251026_015000 20251026_023000 20251026_030000":       "[0s 40m0s 2h10m0s]",
		"1_20251026_025000 2_20251026_020000 3_20251026_021000": "[0s 10m0s 20m0s]",
		"20251025T235000Z 20251026T013000Z 20251026T020000Z":    "[0s 1h40m0s 2h10m0s]",
	} {
		require.Equal(t, want, fmt.Sprint(folderOf(t, "yard", names).Stills(berlin).Times), names)
	}

	clip := folderOf(t, "yard", "20251026_021000 20251026_025000")
	saved := time.Date(2025, time.October, 26, 1, 10, 2, 0, time.UTC)
	require.NoError(t, os.Chtimes(filepath.Join(clip.Path, "20251026_021000.jpg"), saved, saved))
	saved = saved.Add(-20 * time.Minute)
	require.NoError(t, os.Chtimes(filepath.Join(clip.Path, "20251026_025000.jpg"), saved, saved))
	require.Equal(t, "[0s 20m0s]", fmt.Sprint(clip.Stills(berlin).Times))
}
