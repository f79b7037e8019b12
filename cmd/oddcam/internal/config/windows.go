package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/oddcam/oddcam/stream/schedule"
)

// windows are weekly ones, or a single one.
type windows schedule.Windows

func (ws *windows) UnmarshalYAML(node *yaml.Node) error {
	if err := (*list[schedule.Window])(ws).UnmarshalYAML(node); err != nil {
		return err
	}
	return checkCommas(node, func(before, after phrase, all []phrase) bool {
		// Days that fill the week between them would not be listed for one span of time.
		return !before.times && after.days && after.times && !fillWeek(all)
	})
}

// A phrase is an item of a list of windows, with what it names.
type phrase struct {
	text        string
	days, times bool
}

func phraseOf(item *yaml.Node) phrase {
	text := strings.TrimSpace(item.Value)
	return phrase{text, strings.IndexFunc(text, unicode.IsLetter) == 0, strings.ContainsAny(text, "0123456789")}
}

// checkCommas refuses a list in brackets where YAML may have cut one window in two. That is so if
// more times follow a window's own, or if isCut says so of two neighbours.
func checkCommas(node *yaml.Node, isCut func(before, after phrase, all []phrase) bool) error {
	if node.Style&yaml.FlowStyle == 0 {
		return nil
	}
	var all []phrase
	for _, item := range node.Content {
		all = append(all, phraseOf(item))
	}
	for i := 1; i < len(all); i++ {
		before, after := all[i-1], all[i]
		isQuoted := node.Content[i-1].Style != 0 || node.Content[i].Style != 0
		if !isQuoted && ((before.days && before.times && !after.days) || isCut(before, after, all)) {
			return atLine(
				node.Content[i].Line, fmt.Errorf(`YAML splits this list at every comma, so %q and %q are separate windows. `+
					`Put each whole window in quotes, as in ["Mon,Wed,Fri 18:00-08:00", "Sun"]`, before.text, after.text))
		}
	}
	return nil
}

// fillWeek reports whether some windows name every day between them.
func fillWeek(all []phrase) bool {
	var days schedule.Windows
	for _, p := range all {
		names := p.text[:strings.IndexAny(p.text+"0", "0123456789")]
		if window, err := schedule.Parse(names); err == nil {
			days = append(days, window)
		}
	}
	week := days.Week()
	return !slices.ContainsFunc(week[:], func(spans []schedule.Span) bool { return len(spans) == 0 })
}

// arming is true, false, weekly windows, or a mapping with the windows outside which to be armed.
type arming struct {
	always  bool
	windows windows
}

func (a *arming) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.MappingNode {
		return a.readOutside(node)
	}
	var always value[bool]
	if always.UnmarshalYAML(node) == nil {
		a.always = always.value
		return nil
	}
	return a.windows.UnmarshalYAML(node)
}

func (a *arming) readOutside(node *yaml.Node) error {
	errShape := atLine(node.Line, errors.New("expected opening hours, such as outside: [Mon-Sat 08:00-19:00]"))
	if len(node.Content) != 2 || node.Content[0].Value != "outside" {
		return errShape
	}
	var open list[schedule.Window]
	if err := open.UnmarshalYAML(node.Content[1]); err != nil {
		return err
	} else if len(open) == 0 {
		return errShape
	}
	a.windows = windows(schedule.Windows(open).Outside())
	// A whole day that was not meant would here be left open.
	return checkCommas(node.Content[1], func(before, after phrase, _ []phrase) bool {
		return !before.times && after.times
	})
}
