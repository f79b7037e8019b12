package capture

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/maruel/natural"

	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/internal/child"
)

var (
	// hostFiles say where a host is, and who may vouch for it.
	hostFiles = []string{
		"/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/host.conf", "/etc/gai.conf",
		"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/openssl.cnf",
	}
	hardware = []string{"/dev/dri", "/dev/dma_heap", "/dev/nvidia*", "/dev/video*", "/dev/media*"}
)

// reach returns all that a decoder needs to read the source.
func (s Source) reach() (r child.Reach) {
	switch {
	case s.IsURL():
		r.Files, r.Network = append(slices.Clone(hostFiles), s.settings.CA), true
	case s.isDevice():
		r.Writable = []string{s.devicePath()}
	case archive.IsFolder(s.location):
		r.Files, _ = archive.ListImages(s.location) // the decoder will say why not
		r.Folders = []string{s.location}
	default:
		r.Files = []string{s.location}
	}
	if s.settings.Hardware != "" {
		for _, pattern := range hardware {
			found, _ := filepath.Glob(pattern)
			r.Writable = append(r.Writable, found...)
		}
	}
	return r
}

func (s Source) devicePath() string {
	if strings.HasPrefix(s.location, "/") {
		return s.location
	}
	return "/dev/video" + s.location
}

// A grant is the reach that a decoder was confined to. Landlock goes by files and not by their names, so one that
// has been replaced needs another decoder.
type grant struct {
	child.Reach
	files map[string]os.FileInfo
}

// widen adds the footage in a recording's folder and, if it is one of many, in the folders that follow that one.
// A recorder's short files would otherwise each need a process.
func widen(r child.Reach, isOneOfMany bool) child.Reach {
	const enough = 20_000
	folders := slices.Clone(r.Folders)
	if len(folders) == 0 {
		folders = []string{filepath.Dir(r.Files[0])}
	}
	if own, err := filepath.Abs(folders[0]); err == nil && isOneOfMany {
		beside, _ := os.ReadDir(filepath.Dir(own))
		for _, entry := range beside {
			if natural.Less(filepath.Base(own), entry.Name()) && entry.IsDir() {
				folders = append(folders, filepath.Join(folders[0], "..", entry.Name()))
			}
		}
	}
	for _, folder := range folders {
		if len(r.Files) > enough {
			break
		}
		entries, _ := os.ReadDir(folder) // the decoder will say why not
		for _, entry := range entries {
			if archive.IsVideoName(entry.Name()) || (len(r.Folders) > 0 && archive.IsImageName(entry.Name())) {
				r.Files = append(r.Files, filepath.Join(folder, entry.Name()))
			}
		}
		if len(r.Folders) > 0 {
			r.Folders = append(r.Folders, folder)
		}
	}
	return r
}

func newGrant(r child.Reach) *grant {
	g := &grant{r, map[string]os.FileInfo{}}
	for _, path := range slices.Concat(r.Files, r.Folders, r.Writable) {
		g.files[filepath.Clean(path)], _ = os.Stat(path)
	}
	return g
}

func (g *grant) covers(r child.Reach) bool {
	for _, path := range slices.Concat(r.Files, r.Folders, r.Writable) {
		if now, err := os.Stat(path); err == nil && !os.SameFile(now, g.files[filepath.Clean(path)]) {
			return false
		}
	}
	return g.Network == r.Network
}
