package config

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAListOfWindowsIsReadAsMeantOrRefused(t *testing.T) {
	const split = "YAML splits"
	for setting, monday := range map[string]string{
		`armed: {outside: [Mon-Sat 08:00-19:00]}`:         "[00:00-08:00 19:00-24:00]",
		`armed: {outside: "Mon,Tue 08:00-19:00"}`:         "[00:00-08:00 19:00-24:00]",
		`armed: [Mon-Sat 19:00-08:00, Sun]`:               "[19:00-24:00]",
		`armed: [Sat,Sun,Mon-Fri 18:00-08:00]`:            "[18:00-24:00]",
		`armed: ["Mon,Wed,Fri 18:00-08:00"]`:              "[18:00-24:00]",
		`armed: ["Mon", "Fri 18:00-08:00"]`:               "[00:00-24:00]",
		`armed: [Sun, 22:00-06:00]`:                       "[00:00-06:00 22:00-24:00]",
		`armed: [Mon,Wed,Fri 18:00-08:00]`:                split,
		`armed: [mon, wed, fri 18:00-08:00, Sun]`:         split,
		`armed: [Mon-Fri 00:00-08:00, 18:00-24:00]`:       split,
		`armed: {outside: [Mon-Fri, 08:00-18:00]}`:        split,
		`armed: {outside: [Mon-Fri,Sat,Sun 08:00-18:00]}`: split,
		`sensitivity_during: {Mon,Wed 12:00-14:00: 0.4}`:  split,
		`armed: {outside: []}`:                            "expected opening hours",
		`armed: {inside: [Mon-Sat 08:00-19:00]}`:          "expected opening hours",
	} {
		c, err := parse(strings.NewReader("cameras:\n  shop:\n    source: rtsp://shop.lan\n    "+setting), "")
		if strings.HasPrefix(monday, "[") {
			require.NoError(t, err, setting)
			require.Equal(t, monday, fmt.Sprint(c.Cameras["shop"].Plan.Armed.Week()[0]), setting)
		} else {
			require.ErrorContains(t, err, monday, setting)
		}
	}
}
