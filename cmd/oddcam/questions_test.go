package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
)

// parcel is a region round the box that parcelFilter paints, for a picture of any size.
const parcel = "0.08,0.67,0.22,0.88"

// parcelFilter has it stand between two seconds of a film.
func parcelFilter(from, until float64) string {
	return fmt.Sprintf("drawbox=iw/10:ih*0.7:iw/10:ih*0.15:color=0xe0d0b0:t=fill:enable='between(t,%g,%g)'", from, until)
}

func TestChangedOpensOnlySomeOfFrigatesShortFiles(t *testing.T) {
	t.Parallel()
	dir, out, parts := t.TempDir(), t.TempDir(), t.TempDir()
	for i, filter := range []string{"null", parcelFilter(4, 10), parcelFilter(0, 10)} {
		const still = "trim=end_frame=1,loop=99:1,setpts=N/10/TB,"
		rig.FFmpeg(t, "-i", walkClip, "-vf", still+filter, "-preset", "ultrafast", fmt.Sprint(parts, "/", i, ".mp4"))
	}
	const files, changed = 390, 200
	start := time.Date(2026, time.March, 2, 10, 0, 0, 0, time.UTC)
	for i := range files {
		name := start.Add(time.Duration(i)*10*time.Second).Format("2006-01-02/15/door/04.05") + ".mp4"
		writeFile(t, filepath.Join(dir, name), readFile(t, fmt.Sprint(parts, "/", 1+cmp.Compare(i, changed), ".mp4")))
	}
	succeed(t, "scan", dir, "--out", out, "--time-zone", "Europe/Berlin", "--changed", parcel)
	changes := readMoments(t, out)
	require.Len(t, changes, 1)
	require.WithinDuration(t, start.Add((10*changed+4)*time.Second), changes[0].start, time.Second)
	require.Len(t, glob(t, out, "index/*"), files/3+1)
}

func TestABadQuestionIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	for args, want := range map[string]string{
		"--changed 10,10,50,50":                         "fractions",
		"--moved door":                                  "nor a zone",
		"--changed 0,0,1,1 --moved 0,0,1,1":             "changed",
		"--from 2026-03-02T10:00 --to 2026-03-02T09:00": "--to must come after",
	} {
		p := start(t, append([]string{"scan", walkClip, "--out", t.TempDir()}, strings.Fields(args)...)...)
		require.Equal(t, exitUsage, p.Status(), args)
		require.Contains(t, p.Stderr.String(), want)
	}
}

// A cost is that of a command and its children.
type cost struct {
	wall, cpu time.Duration
	kilobytes int64
}

func costOf(t *testing.T, command *exec.Cmd) cost {
	began := time.Now()
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
	state := command.ProcessState
	return cost{time.Since(began), state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss}
}

// TestCapacityOfAQuestion is a measurement: it logs what --changed costs on 720p H.264 with a key frame every
// 2 s, beside decoding. The footage is one file of ten minutes over and over, and a parcel comes half way.
func TestCapacityOfAQuestion(t *testing.T) {
	if os.Getenv("ODDCAM_CAPACITY") == "" {
		t.Skip("takes minutes, on an idle machine: run make capacity")
	}
	dir := t.TempDir()
	encode := func(name, filter string) string {
		minute, path := filepath.Join(dir, "minute.mp4"), filepath.Join(dir, name+".mp4")
		rig.FFmpeg(t, "-i", realVideo(t, "hall.mp4"), "-t", "60", "-vf", "scale=1280:720,fps=15,noise=alls=4:allf=t,"+filter,
			"-preset", "veryfast", "-b:v", "2M", "-g", "30", "-sc_threshold", "0", minute)
		rig.FFmpeg(t, "-stream_loop", "9", "-i", minute, "-c", "copy", path)
		return path
	}
	halves := []string{encode("without", "null"), encode("with", parcelFilter(0, 60))}
	decoding := costOf(t, exec.Command("ffmpeg", "-threads", "1", "-i", halves[0], "-f", "null", "-"))
	for _, files := range []int{15, 150} {
		footage, out := t.TempDir(), t.TempDir()
		for i := range files {
			name := time.Unix(1772409600+600*int64(i), 0).UTC().Format("door_20060102_150405") + ".mp4"
			require.NoError(t, os.Link(halves[2*i/files], filepath.Join(footage, name)))
		}
		for _, question := range []string{"first", "second"} {
			command := exec.Command(os.Args[0], "scan", footage, "--out", out, "--changed", parcel)
			command.Env = append(os.Environ(), rig.RoleVariable+"=oddcam")
			c := costOf(t, command)
			require.Len(t, readMoments(t, out), 1)
			t.Logf("%.1f hours, %s question: %.1f s, %.4f of decoding's CPU, %d MB", float64(files)/6, question,
				c.wall.Seconds(), c.cpu.Seconds()/decoding.cpu.Seconds()/float64(files), c.kilobytes/1000)
		}
	}
}
