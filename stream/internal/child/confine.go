package child

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/landlock-lsm/go-landlock/landlock"
	"github.com/landlock-lsm/go-landlock/landlock/syscall"
)

// A Reach is what a confined child may use, beyond the system's libraries.
type Reach struct {
	// Files may be read, and the names in Folders listed.
	Files, Folders []string
	// Writable are devices, or folders to work in.
	Writable []string
	// Network allows TCP.
	Network bool
}

// system has what libraries load as they go. The rest of /proc would show root the environment of other processes.
var system = []string{
	"/usr", "/lib", "/lib64", "/etc/ld.so.cache", "/dev/urandom", "/sys", "/proc/self", "/proc/cpuinfo", "/proc/driver",
}

// Confine has Landlock hold this process to a reach, for good. A kernel without it leaves the process as it is.
func Confine(r Reach) error {
	libraries := slices.Clone(system)
	for _, name := range inherited {
		libraries = append(libraries, filepath.SplitList(os.Getenv(name))...)
	}
	var rules []landlock.Rule
	allow := func(rule landlock.FSRule) { rules = append(rules, rule.WithIoctlDev().IgnoreIfMissing()) }
	files, folders := sortOut(libraries)
	allow(landlock.ROFiles(files...))
	allow(landlock.RODirs(folders...))
	files, _ = sortOut(r.Files)
	allow(landlock.ROFiles(files...))
	_, folders = sortOut(r.Folders)
	allow(landlock.PathAccess(syscall.AccessFSReadDir, folders...))
	files, folders = sortOut(append(r.Writable, os.DevNull))
	allow(landlock.RWFiles(files...))
	allow(landlock.RWDirs(folders...))

	config := landlock.V6.BestEffort()
	if r.Network {
		config.HandledAccessNet = 0
	}
	return config.Restrict(rules...)
}

// sortOut leaves out what cannot be found. That fails where it is used, with a better message.
func sortOut(paths []string) (files, folders []string) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			folders = append(folders, path)
		} else if err == nil {
			files = append(files, path)
		}
	}
	return files, folders
}
