package main

import (
	"context"
	"slices"

	"github.com/oddcam/oddcam/cmd/internal/scenes"
	"github.com/oddcam/oddcam/model/detect"
)

// A measure fills in a row's sheet.
type measure func(context.Context, *scenes.Data, *sheet) error

// A row is some figures of one scene. A costly one has days of footage to itself.
type row struct {
	name     string
	measure  measure
	isCostly bool
}

var rows = []row{
	{name: "river", measure: river},
	{name: "site", measure: stills("site", stillsTargets{eventsADay: atMost(3)})},
	{name: "drizzle", measure: stills("drizzle", stillsTargets{events: atMost(2), moved: atMost(0)})},
	{name: "room", measure: room},
	{name: "room-evenings", measure: roomEvenings},
	{name: "room-cold", measure: roomCold, isCostly: true},
	{name: "room-rates", measure: roomRates, isCostly: true},
	{name: "room-days", measure: roomDays, isCostly: true},
	{name: "room-wishes", measure: roomWishes, isCostly: true},
	{name: "painted-river", measure: paintedStills("river"), isCostly: true},
	{name: "painted-site", measure: paintedStills("site"), isCostly: true},
	{name: "painted-room", measure: roomArrivals, isCostly: true},
	{name: "painted-room-gone", measure: roomRemovals, isCostly: true},
	{name: "changed-river", measure: changed("river")},
	{name: "changed-site", measure: changed("site")},
	{name: "changed-room", measure: changed("room"), isCostly: true},
	{name: "ped2", measure: trained("ped2", labelledTargets{atLeast(0.985), atLeast(12), atMost(1)})},
	{name: "ped2-dirty", measure: dirty},
	{name: "ped2-held-out", measure: heldOut},
	{name: "ped2-marks", measure: marks},
	{name: "ped1", measure: trained("ped1", labelledTargets{auc: atLeast(0.91)})},
	{name: "avenue", measure: avenue},
	{name: "lawn", measure: lawn},
	{name: "umn-more", measure: umnMore},
	{name: "hall", measure: hall},
	{name: "lobby", measure: calm("background/lobby-light-switch.mp4")},
	{name: "trees", measure: calm("background/waving-trees.mp4")},
	{name: "armed", measure: armed},
	{name: "staged", measure: staged},
	{name: "web", measure: web},
}

func where(events []scenes.Event, passes func(scenes.Event) bool) []scenes.Event {
	return slices.DeleteFunc(slices.Clone(events), func(e scenes.Event) bool { return !passes(e) })
}

func ofKind(events []scenes.Event, kind detect.Cause) []scenes.Event {
	return where(events, func(e scenes.Event) bool { return e.Cause == kind })
}
