// Package detect learns what is usual in the view of a fixed camera, and finds
// what is not. It has no network or camera: a program feeds a [Detector] pictures,
// and gets back scores and events.
//
// To learn what is usual at each hour, it must know when a picture was filmed.
// [Detector.ProcessImage] takes its pictures to be live, unless [Detector.SetClock] gives
// a recording's start. [Detector.Process] takes grey frames, and goes by [Frame.Clock] alone.
//
// Each frame passes through these parts, most of them packages under internal:
//
//	health      is the picture covered, frozen, corrupt, or of another view?
//	foreground  undo camera shake, and subtract the background that package rpca tracks
//	flow        measure the velocity of each moving block
//	dwell       time whatever has come and remains
//	cues        give each block a strength: motion, coarse, scene and hours
//	light       weaken those that show only light, or something on the lens
//	rarity      set each cue's threshold by how often this camera has seen as much
//	event       group the flagged blocks over time, and recognise repeats
//
// A cue is one package that implements cue.Cue, one line in cues.go, and one section
// of a [Model].
package detect
