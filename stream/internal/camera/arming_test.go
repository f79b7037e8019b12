package camera

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/controls"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/gravity"
	"github.com/oddcam/oddcam/stream/internal/store"
	"github.com/oddcam/oddcam/stream/schedule"
)

// A shop is a camera whose config and clock a test sets.
type shop struct {
	*Camera
	t        *testing.T
	files    store.Folder
	reporter fault.Reporter
	config   Setup
	now      time.Time
}

var (
	till = detect.Zone{Name: "till", Polygon: detect.Polygon{{0, 0}, {1, 0}, {1, 0.4}, {0, 0.4}}}
	door = detect.Zone{Name: "door", Polygon: detect.Polygon{{0, 0.9}, {1, 0.9}, {1, 1}, {0, 1}}}
)

// newShop starts at noon on a Monday, with no windows.
func newShop(t *testing.T) *shop {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	s := &shop{t: t, files: store.Folder(t.TempDir()), now: time.Date(2027, 3, 22, 12, 0, 0, 0, berlin)}
	s.config.Settings, s.config.TimeZone = detect.DefaultSettings(), berlin
	s.config.Settings.Zones = []detect.Zone{till}
	s.restart()
	return s
}

func (s *shop) restart() {
	s.reporter = fault.NewReporter(nil)
	s.Camera = New(Options{ID: "shop", Store: s.files, Reporter: s.reporter, Load: func(context.Context) (Setup, error) {
		return s.config, nil
	}})
	s.controller.Now = func() time.Time { return s.now }
	s.reload()
}

func (s *shop) reload() { require.NoError(s.t, s.load(s.t.Context())) }

// plan sets the windows of the camera and of the till.
func (s *shop) plan(camera, zone string) {
	s.config.Plan = schedule.Plan{
		Armed: s.windows(camera), ArmedZones: map[string]schedule.Windows{till.Name: s.windows(zone)},
	}
	s.reload()
}

func (s *shop) windows(text string) schedule.Windows {
	if text == "" {
		return nil
	}
	window, err := schedule.Parse(text)
	require.NoError(s.t, err)
	return schedule.Windows{window}
}

func (s *shop) change(v controls.Values) {
	require.NoError(s.t, s.controller.Change(s.t.Context(), controls.Change{Values: v}))
}
func (s *shop) arm(armed bool) { s.change(controls.Values{Armed: &armed}) }

// after returns the status some time later, as if frames were being judged.
func (s *shop) after(d time.Duration) Status {
	s.now = s.now.Add(d)
	require.NoError(s.t, s.applyControls())
	s.monitor.show(Reading{State: string(detect.Watching)})
	return s.Status()
}

const (
	wholeText   = "Armed: any movement alerts."
	tillText    = "Armed only in till. Elsewhere, only what is unusual alerts."
	unarmedText = "Not armed. Only what is unusual alerts."
	removedText = " The config arms till, but that zone has been removed."
)

func TestArmingAndDisarmingLeavesLaterHoursInForce(t *testing.T) {
	s := newShop(t)
	s.arm(true)
	require.Equal(t, wholeText, s.after(365*24*time.Hour).ArmingText, "with no schedule it has no end")
	s.arm(false)
	require.Zero(t, s.after(0).ArmedUntil)
	s.plan("11:00-13:00", "")
	require.Equal(t, wholeText, s.after(0).ArmingText)
}

func TestAwayHoldsUntilAPersonEndsIt(t *testing.T) {
	s := newShop(t)
	s.plan("19:00-08:00", "")
	for _, end := range []controls.Change{{Away: new(false)}, {Values: controls.Values{Armed: new(false)}}} {
		require.NoError(t, s.controller.Change(t.Context(), controls.Change{Away: new(true)}))
		s.arm(true)
		s.restart()
		status := s.after(100 * 24 * time.Hour)
		require.Equal(t, []any{true, wholeText, time.Time{}}, []any{status.Away, status.ArmingText, status.ArmedUntil})
		require.NoError(t, s.controller.Change(t.Context(), end))
		require.Equal(t, unarmedText, s.after(0).ArmingText)
	}
	s.arm(true)
	s.plan("", "")
	require.True(t, s.after(48*time.Hour).Away, "an Arm has no end once the schedule is gone")
}

func TestArmingAfterDisarmingBringsBackWhatWasThere(t *testing.T) {
	s := newShop(t)
	s.plan("", "Mon-Sun")
	for _, text := range []string{tillText, wholeText} {
		s.arm(false)
		s.restart()
		s.arm(true)
		require.Equal(t, text, s.after(time.Hour).ArmingText)
		s.arm(true) // this one is for all of the picture
	}
}

func TestAZoneThatTheConfigNamesIsNotLostUnnoticed(t *testing.T) {
	s := newShop(t)
	armed := till
	armed.Armed = true
	s.config.Settings.Zones, s.config.FilteredZones = []detect.Zone{armed, door}, []string{door.Name}
	s.reload()
	renamed := detect.Zone{Name: "other", Polygon: till.Polygon}
	for why, zones := range map[string][]detect.Zone{"arms till": {renamed, door}, "filters on door": {armed, renamed}} {
		change := controls.Change{Values: controls.Values{Zones: &zones}}
		require.ErrorContains(t, s.controller.Change(t.Context(), change), why)
	}

	s.monitor.show(Reading{State: "watching", Hidden: 1})
	require.False(t, s.Status().Guarding)
	require.Equal(t, "Not guarding. The armed zone till lies wholly under a mask, so nobody is seen there.",
		s.Status().ArmingText)

	s.change(controls.Values{Zones: &[]detect.Zone{door}})
	require.Equal(t, unarmedText+removedText, s.after(0).ArmingText)
}

func TestAMuteCoversNothingMoreSeriousThanItsOwnerChose(t *testing.T) {
	s := newShop(t)
	event := func(kind string, size float32) alert.Anomaly {
		return alert.Anomaly{Size: size, Reason: alert.Reason{Kind: kind}}
	}
	leaf, van, cat, person := event("too_fast", 0.01), event("too_fast", 0.3), event("armed", 0.01), event("armed", 0.05)
	for want, like := range map[string]*gravity.Gravity{
		"true true false false": nil, "true false false false": new(gravity.Of(leaf)),
		"true true true false": new(gravity.Of(cat)), "true true true true": new(gravity.Of(person)),
	} {
		require.NoError(t, s.controller.Change(t.Context(), controls.Change{MuteSeconds: new(60.0), MutedGravity: like}))
		s.restart()
		mutes := s.controller.Mutes
		require.Equal(t, want, fmt.Sprint(mutes(leaf), mutes(van), mutes(cat), mutes(person)))
	}
}

func TestAMuteOnAnEventShortensNoOther(t *testing.T) {
	s := newShop(t)
	leaf, person := alert.Anomaly{}, alert.Anomaly{Reason: alert.Reason{Kind: "armed"}}
	week := s.now.Add(7 * 24 * time.Hour)
	for _, change := range []controls.Change{
		{MuteSeconds: new(7 * 24 * 3600.0)}, {MuteSeconds: new(3600.0), MutedGravity: new(gravity.Of(person))},
	} {
		require.NoError(t, s.controller.Change(t.Context(), change))
	}
	s.restart()
	require.True(t, s.controller.Mutes(person))
	require.Contains(t, s.after(2*time.Hour).DescribeMute(week.Location()), "Monday 29 March, 13:00")
	require.Equal(t, []bool{true, false}, []bool{s.controller.Mutes(leaf), s.controller.Mutes(person)})
	require.NoError(t, s.controller.Change(t.Context(),
		controls.Change{MuteSeconds: new(0.0), MutedGravity: new(gravity.Of(leaf))}))
	require.False(t, s.controller.Mutes(leaf))
}

func TestDrawnHoursArmTheCameraOrAZoneAndFollowItsName(t *testing.T) {
	s := newShop(t)
	s.config.Settings.Armed = true
	s.reload()
	gate := detect.Zone{Name: "gate", Polygon: door.Polygon}
	s.change(controls.Values{Zones: &[]detect.Zone{till, door}, ArmedHours: new(s.windows("22:00-06:00"))})
	s.change(controls.Values{ArmedZones: map[string]schedule.Windows{"door": s.windows("Mon 18:00-20:00")}})
	s.change(controls.Values{Zones: &[]detect.Zone{till, gate}})
	s.restart()
	require.Equal(t, unarmedText, s.after(0).ArmingText)
	require.Equal(t, []string{"gate"}, s.after(7*time.Hour).ArmedIn)
	require.Equal(t, wholeText, s.after(4*time.Hour).ArmingText)
	require.Equal(t, unarmedText, s.after(8*time.Hour).ArmingText)
	for _, bad := range []controls.Values{
		{ArmedZones: map[string]schedule.Windows{"door": nil}},
		{Zones: &[]detect.Zone{{Name: "a\nb", Polygon: door.Polygon}}},
	} {
		require.ErrorIs(t, s.controller.Change(t.Context(), controls.Change{Values: bad}), controls.ErrRefused)
	}
	require.NoError(t, s.controller.Change(t.Context(), controls.Change{Revert: []string{"armed_hours"}}))
	require.Equal(t, wholeText, s.after(0).ArmingText)
}

func TestSmallAnimalsStayMutedUntilThatIsUndone(t *testing.T) {
	s := newShop(t)
	mutes := func(labels ...string) bool { return s.controller.Mutes(alert.Anomaly{Labels: labels}) }
	for _, isMuted := range []bool{true, false} {
		require.NoError(t, s.controller.Change(t.Context(), controls.Change{Values: controls.Values{MuteAnimals: &isMuted}}))
		s.restart()
		require.Equal(t, []bool{isMuted, false, false}, []bool{mutes("cat"), mutes("person", "dog"), mutes()})
	}
}

func TestASwitchGivesWayToEachPartsOwnWindows(t *testing.T) {
	s := newShop(t)
	s.plan("19:00-08:00", "13:00-14:00")
	s.arm(true)
	require.Equal(t, "Tue 08:00", s.after(0).ArmedUntil.Format("Mon 15:04"))
	require.Equal(t, wholeText, s.after(3*time.Hour).ArmingText, "the zone's window has come and gone")
	require.Equal(t, unarmedText, s.after(17*time.Hour).ArmingText)

	s.plan("07:00-18:00", "13:00-14:00")
	s.arm(false)
	require.Equal(t, "Tue 18:00", s.after(0).ArmedUntil.Format("Mon 15:04"))
	require.Equal(t, tillText, s.after(5*time.Hour).ArmingText)
	require.Equal(t, unarmedText, s.after(time.Hour).ArmingText)
	require.Equal(t, wholeText, s.after(17*time.Hour).ArmingText)
}

func TestAWrongClockArmsAndIsReported(t *testing.T) {
	s := newShop(t)
	noon := s.now
	s.plan("22:00-06:00", "")
	s.now = time.Date(1970, 1, 1, 12, 0, 0, 0, time.UTC)
	require.Equal(t, wholeText, s.after(0).ArmingText)
	require.Contains(t, s.reporter.Present()[0].Cause, "the year is 1970")

	s.arm(true)
	s.now = noon
	require.Equal(t, wholeText, s.after(0).ArmingText, "putting the clock right does not undo the switch")
	require.Empty(t, s.reporter.Present())
	require.Equal(t, unarmedText, s.after(24*time.Hour).ArmingText)

	grid := core.Grid{Cols: 8, Rows: 8}
	detector, err := detect.New(grid, s.config.Settings)
	require.NoError(t, err)
	_, err = detector.Process(detect.Frame{Pix: make([]uint8, 64*64), Clock: s.now.Add(time.Hour)})
	require.NoError(t, err)
	s.checkpoint.finish(detector.Model())
	s.restart()
	require.Equal(t, wholeText, s.after(0).ArmingText)
	require.Contains(t, s.reporter.Present()[0].Cause, "when the camera was last watched")
	require.Equal(t, unarmedText, s.after(time.Hour).ArmingText)
}

func TestAReleasesSwitchGetsAnEndAndItsListOfZonesHidesNoArmedOne(t *testing.T) {
	s := newShop(t)
	s.config.Settings.Zones = []detect.Zone{till, door}
	stored := `{"version":1,"armed":false,"zones":[{"name":"drive","polygon":[[0,0.5],[1,0.5],[1,1]]}]}`
	require.NoError(t, s.files.Write(t.Context(), "controls/shop.json", []byte(stored)))
	s.plan("", "Mon-Sun")
	require.Equal(t, []string{"drive", "till"}, zoneNames(s.after(0)))
	require.False(t, s.after(11*time.Hour).Armed)
	s.restart()
	require.Equal(t, tillText, s.after(time.Hour).ArmingText)
}

func zoneNames(s Status) (names []string) {
	for _, zone := range s.Zones {
		names = append(names, zone.Name)
	}
	return names
}

func TestDrawnZonesKeepTheConfigsOthers(t *testing.T) {
	s := newShop(t)
	drawn := detect.Zone{Name: "drawn", Polygon: door.Polygon}
	s.change(controls.Values{Zones: &[]detect.Zone{till, drawn}})
	moved := detect.Zone{Name: till.Name, Polygon: door.Polygon, Armed: true}
	s.config.Settings.Zones = []detect.Zone{door, moved}
	s.restart()
	require.Equal(t, []detect.Zone{moved, drawn, door}, s.after(0).Zones)

	s.plan("", "Mon-Sun")
	s.change(controls.Values{Zones: &[]detect.Zone{drawn, door}})
	s.restart()
	status := s.after(0)
	require.Equal(t, []string{"drawn", "door"}, zoneNames(status))
	require.Equal(t, unarmedText+removedText, status.ArmingText)
	require.Empty(t, status.ArmedZones)
	require.Empty(t, status.ArmedWeeks)
}

func TestASnoozeEndsAndHoursHaveTheirOwnSensitivity(t *testing.T) {
	s := newShop(t)
	s.config.Plan.Sensitivities = map[schedule.Window]float64{s.windows("13:00-15:00")[0]: 0.8}
	s.reload()
	require.ErrorIs(t, s.controller.Change(t.Context(), controls.Change{SnoozeSeconds: new(1e9)}), controls.ErrRefused)
	require.NoError(t, s.controller.Change(t.Context(), controls.Change{SnoozeSeconds: new(7200.0)}))
	for _, want := range []string{"0.5 true", "0.8 true", "0.8 false", "0.5 false"} {
		status := s.after(0)
		require.Equal(t, want, fmt.Sprint(status.Sensitivity, status.Paused))
		s.after(time.Hour)
	}
	require.False(t, s.after(-30*24*time.Hour).Paused, "a clock that is set back does not bring it back")
}

func TestTheStatusSaysWhyAnArmedCameraIsNotGuarding(t *testing.T) {
	s := newShop(t)
	s.arm(true)
	for reason, reading := range map[string]Reading{
		"is offline": {State: "offline"}, "is covered": {State: "covered"}, "too dark": {State: "watching", Dark: true},
	} {
		s.monitor.show(reading)
		require.False(t, s.Status().Guarding)
		require.Contains(t, s.Status().ArmingText, reason)
	}
}

// raisesAt reports whether someone who crosses a small picture along a row is an intruder, under some settings.
func raisesAt(t *testing.T, settings detect.Settings, row int) bool {
	const side, height = 96, 24
	detector, err := detect.New(core.Grid{Cols: side / core.BlockSide, Rows: side / core.BlockSide}, settings)
	require.NoError(t, err)
	defer detector.Close()
	for frame := range 40 {
		pix := slices.Repeat([]uint8{150}, side*side)
		for i := range 8 * height * min(1, frame/15) {
			pix[(row+i/8)*side+3*(frame-15)+i%8] = 20
		}
		result, err := detector.Process(detect.Frame{Pix: pix, Time: time.Duration(frame) * detect.Interval})
		require.NoError(t, err)
		if len(result.Open) > 0 {
			return result.Open[0].Cause == detect.Armed
		}
	}
	return false
}

// isDrawn reports whether a week, as the page draws it, has a time.
func isDrawn(week schedule.Week, t time.Time) bool {
	minute := 60*t.Hour() + t.Minute()
	return slices.ContainsFunc(week[(t.Weekday()+6)%7], func(s schedule.Span) bool {
		return s[0] <= minute && minute < s[1]
	})
}

// disturb does one thing that could make the parts disagree.
func (s *shop) disturb(rng *rand.Rand) {
	windows := []string{"", "", "Mon-Sat 19:00-08:00", "02:30-04:00", "Sat,Sun", "Mon-Sun", "Tue 11:00-13:00"}
	switch rng.IntN(12) {
	case 0, 1, 2:
		armed := rng.IntN(2) == 0
		s.arm(armed)
		require.Equal(s.t, armed, s.after(0).Armed, "a switch takes effect")
	case 3:
		s.plan(windows[rng.IntN(len(windows))], windows[rng.IntN(len(windows))])
	case 4:
		s.restart()
	case 5:
		s.change(controls.Values{Paused: new(rng.IntN(4) == 0)})
	case 6:
		s.change(controls.Values{Zones: new([][]detect.Zone{{}, {till}, {door, till}}[rng.IntN(3)])})
	case 7:
		s.now = s.now.AddDate([]int{1970, 2027, 2027}[rng.IntN(3)]-s.now.Year(), 0,
			0).Add(-time.Duration(rng.IntN(300)) * time.Minute)
	default:
		s.now = s.now.Add(time.Duration(rng.ExpFloat64() * float64(9*time.Hour)))
	}
}

func TestTheStatusThePageAndTheDetectorAlwaysAgree(t *testing.T) {
	for seed := range uint64(4) {
		s, rng := newShop(t), rand.New(rand.NewPCG(seed, 23))
		for step := range 80 {
			s.disturb(rng)
			status, where := s.after(0), fmt.Sprintf("seed %d, step %d", seed, step)
			status.ArmingText = strings.TrimSuffix(status.ArmingText, removedText)
			whole := raisesAt(t, s.analyser.Setup.Settings, 50)
			atTill := raisesAt(t, s.analyser.Setup.Settings, 8)
			require.Equal(t, whole, status.Armed && status.ArmedIn == nil, where)
			require.Equal(t, atTill, status.Armed, where)
			require.Equal(t, atTill && !s.isPaused(), status.Guarding, where)
			require.Equal(t, whole && !s.isPaused(), status.ArmingText == wholeText, where)
			require.Equal(t, atTill && !whole && !s.isPaused(), status.ArmingText == tillText, where)

			if !status.ArmedUntil.IsZero() {
				require.True(t, status.ArmedUntil.After(s.now), where)
				wait := status.ArmedUntil.Sub(s.now)
				s.now = s.now.Add(wait)
				require.Nil(t, s.Status().Configured.Armed, "it ends when the page says; "+where)
				s.now = s.now.Add(-wait)
				continue
			}
			isDue := func(name string) bool {
				week, planned := status.ArmedWeeks[name]
				return planned && (isDrawn(week, s.now) || s.now.Year() == 1970)
			}
			require.Equal(t, isDue("") || status.Away, whole, where)
			require.Equal(t, whole || isDue(till.Name), atTill, where)
		}
	}
}
