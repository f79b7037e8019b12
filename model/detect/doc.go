// Package detect learns what is usual in the view of a fixed camera, and finds
// what is not. It has no network or camera: a program feeds a [Detector] pictures,
// and gets back scores and events.
//
// To learn what is usual at each hour, it must know when a picture was filmed.
// [Detector.ProcessImage] takes its pictures to be live, unless [Detector.SetClock] gives
// a recording's start. [Detector.Process] takes grey frames, and goes by [Frame.Clock] alone.
//
// Each frame passes through these packages under internal:
//
//	sense   is the picture usable? What moves in it, and what has come or gone?
//	cue     measure each kind of evidence, place by place
//	memory  say how far a value stands out from what is usual there, and set the threshold
//	event   group the flagged blocks over time, and recognise repeats
package detect
