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

func TestChangedFindsWhenAParcelCameAndWentAndKeepsAnIndex(t *testing.T) {
	t.Parallel()
	dir, out := t.TempDir(), t.TempDir()
	film := func(hour int, filter string) {
		name := fmt.Sprintf("room_20201118_%02d0000.mp4", hour)
		rig.FFmpeg(t, "-i", realVideo(t, "room/Quiet/"+name), "-vf", filter, "-preset", "ultrafast", "-g", "10",
			filepath.Join(dir, name))
	}
	film(15, parcelFilter(2107, 4000)) // dusk falls, and the lamps come on
	film(16, parcelFilter(0, 4000))
	ask := func(args ...string) []moment {
		succeed(t, append([]string{"scan", dir, "--out", out, "--time-zone", "UTC", "--changed"}, args...)...)
		return readMoments(t, out)
	}
	came := time.Date(2020, time.November, 18, 15, 35, 7, 0, time.UTC)
	changes := ask(parcel)
	require.Len(t, changes, 1)
	require.WithinDuration(t, came, changes[0].start, time.Second)
	require.FileExists(t, filepath.Join(out, changes[0].clip))

	indexed := glob(t, out, "index/*")
	before, err := os.Stat(indexed[0])
	require.NoError(t, err)
	film(17, parcelFilter(0, 1511))
	changes = ask(parcel)
	require.Len(t, changes, 2)
	require.WithinDuration(t, came.Add(time.Hour+50*time.Minute+4*time.Second), changes[1].start, time.Second)
	require.Len(t, glob(t, out, "index/*"), len(indexed)+1)
	after, err := os.Stat(indexed[0])
	require.NoError(t, err)
	require.Equal(t, before.ModTime(), after.ModTime())

	b := rig.StartBrowser(t)
	b.Open("file://" + filepath.Join(out, "report.html"))
	b.Await(`[...document.querySelectorAll(".pair img")].filter(i => i.naturalWidth > 0).length == 4`)
	b.Await(`document.querySelector("#moment-2 video").duration > 2`)
	b.Drag(".view", "", [2]float64{0.25, 0.25}, [2]float64{0.75, 0.5})
	b.Await(`/^oddcam scan .* --time-zone UTC --changed 0.2[45]\d,0.2[45]\d,0.7[45]\d,0.(49|50)\d$/.test(document.querySelector("pre").textContent)`)
	b.Screenshot("changes")

	require.Len(t, ask(parcel, "--hours", "17:00-06:00"), 1)
	require.Len(t, ask(parcel, "--to", "2020-11-18 16:00"), 1)
	require.Empty(t, ask("0.05,0.05,0.2,0.25"), "only the light changes there")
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

func TestMovedListsTheHallsSixVisitsAndNothingElse(t *testing.T) {
	t.Parallel()
	out, start := t.TempDir(), time.Date(2026, time.March, 2, 21, 59, 0, 0, time.UTC)
	ask := func(args ...string) []moment {
		succeed(t, append([]string{
			"scan", realVideo(t, "hall.mp4"), "--out", out, "--start", "2026-03-02T21:59", "--time-zone", "UTC", "--moved",
		}, args...)...)
		return readMoments(t, out)
	}
	passages := ask("0.2,0.1,0.8,0.9")
	require.Len(t, passages, len(hallVisits))
	for i, m := range passages {
		require.WithinDuration(t, start.Add(time.Duration(hallVisits[i][0])*time.Second/10), m.start, 3*time.Second)
		require.FileExists(t, filepath.Join(out, m.clip))
	}
	require.Len(t, ask("0.2,0.1,0.8,0.9", "--hours", "22:00-06:00"), 4)
	require.Empty(t, ask("0,0,0.08,0.08"))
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
