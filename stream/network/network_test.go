//go:build cgo && !noopencv

package network

import (
	"cmp"
	"image"
	"image/draw"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/internal/child"
)

func TestMain(m *testing.M) {
	child.Serve(Roles())
	m.Run()
}

func realFiles(t *testing.T) string {
	folder := cmp.Or(os.Getenv("ODDCAM_NETWORK"), "none")
	if folder == "none" {
		t.Skip("ODDCAM_NETWORK names no folder")
	}
	return folder
}

func TestADownloadIsCheckedAndKept(t *testing.T) {
	source, folder := realFiles(t), filepath.Join(t.TempDir(), "cache")
	mux := http.NewServeMux()
	mux.Handle("/whole/", http.StripPrefix("/whole", http.FileServer(http.Dir(source))))
	mux.HandleFunc("/portal/", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("Log in first")) })
	server := httptest.NewServer(mux)
	defer server.Close()

	for path, cause := range map[string]string{"/gone": "404", "/portal": "SHA-256"} {
		n := Published(folder, server.URL+path)
		require.ErrorContains(t, n.Fetch(t.Context()), cause)
		require.Empty(t, n.Name())
		require.NoFileExists(t, filepath.Join(folder, layers.name))
	}
	n, done := Published(folder, server.URL+"/whole"), 0.0
	n.Progress = func(share float64) { done = share }
	require.NoError(t, n.Fetch(t.Context()))
	require.InDelta(t, 1, done, 0)
	require.Equal(t, Name, n.Name())
	require.NoError(t, Published(folder, server.URL+"/gone").Fetch(t.Context()), "it is not asked for again")

	require.NoError(t, os.Truncate(filepath.Join(folder, weights.name), 1000))
	_, err := Open(folder)
	require.ErrorContains(t, err, weights.name+": it is damaged")
	require.NoError(t, Published(folder, server.URL+"/whole").Fetch(t.Context()), "the cache is mended")
}

func TestALookNamesTheFileThatHasGone(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS(realFiles(t))))
	n, err := Open(folder)
	require.NoError(t, err)
	require.NoError(t, os.Remove(filepath.Join(folder, weights.name)))
	_, err = n.Vectors(image.NewGray(image.Rect(0, 0, 64, 64)), image.Pt(64, 64))
	require.ErrorContains(t, err, weights.name)
}

func TestAThingChangesTheVectorsMostWhereItIs(t *testing.T) {
	n, err := Open(realFiles(t))
	require.NoError(t, err)
	defer n.Close()
	picture, input := image.NewGray(image.Rect(0, 0, 400, 240)), image.Pt(320, 192)
	before, err := n.Vectors(picture, input)
	require.NoError(t, err)
	require.Len(t, before, 48*20*12)
	draw.Draw(picture, image.Rect(300, 40, 320, 60), image.White, image.Point{}, draw.Src)
	after, err := n.Vectors(picture, input)
	require.NoError(t, err)

	var changes [20 * 12]int
	for i := range after {
		change := int(after[i]) - int(before[i])
		changes[i%len(changes)] += change * change
	}
	require.Greater(t, changes[2*20+15], 10*changes[9*20+3])
}
