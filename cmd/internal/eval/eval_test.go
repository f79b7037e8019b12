package eval_test

import (
	"fmt"
	"image"
	"image/draw"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/oddcam/oddcam/cmd/internal/eval"
	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect"
)

func TestAUCIsTheChanceThatAnAnomalyOutscoresANormalFrame(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var trials eval.Trials
	var normal, anomalous []float64
	for range 200 {
		n, a := float64(rng.IntN(10)), float64(rng.IntN(10)+3) // with many ties
		normal, anomalous = append(normal, n), append(anomalous, a)
		trials.Add(n, false)
		trials.Add(a, true)
	}
	var wins float64
	for _, a := range anomalous {
		for _, n := range normal {
			wins += (min(max(a-n, -1), 1) + 1) / 2
		}
	}
	roc, err := trials.ROC()
	require.NoError(t, err)
	require.InDelta(t, wins/(200*200), roc.AUC(), 1e-9)
	require.InDelta(t, 0.25, eval.ROC{FPR: []float64{0, 0, 0.5, 1}, TPR: []float64{0, 0.5, 1, 1}}.EER(), 1e-9)

	_, err = new(eval.Trials).ROC()
	require.Error(t, err)
}

func TestPixelScoreNeedsTwoFifthsOfTheMask(t *testing.T) {
	grid, mask := core.Grid{Cols: 10, Rows: 3}, image.NewGray(image.Rect(0, 0, 40, 12))
	blocks := []detect.BlockScore{{Cell: 0, Score: 3}, {Cell: 1, Score: 5}, {Cell: 2, Score: 2}, {Cell: 29, Score: 9}}
	for cells, want := range map[int]float64{0: 9, 1: 3, 2: 5, 5: 3, 7: 2, 8: -1} {
		clear(mask.Pix)
		draw.Draw(mask, image.Rect(0, 0, 4*cells, 4), image.White, image.Point{}, draw.Src)
		score, anomalous := eval.PixelScore(grid, blocks, mask)
		require.Equal(t, want, score, "%d cells", cells)
		require.Equal(t, cells > 0, anomalous)
	}
}

func span(first, last int) eval.Span { return eval.Span{First: first, Last: last} }

func TestSpansOverlap(t *testing.T) {
	labelled, events := eval.Spans{span(10, 20), span(50, 60)}, eval.Spans{span(1, 9), span(5, 10), span(20, 30)}
	require.Equal(t, 1, labelled.Overlapping(events))
	require.Equal(t, 2, events.Overlapping(labelled))
}

func TestReadUCSD(t *testing.T) {
	labels, err := eval.ReadUCSD(strings.NewReader("TestVideoFile = {};\r\n% x.gt_frame = [1:2];\r\n" +
		"x{end+1}.gt_frame = [5:90, 140 : 200];\r\nx{end+1}.gt_frame = [];\r\nx{end+1}.gt_frame=[7];"))
	require.NoError(t, err)
	require.Equal(t, eval.Labels{"test001": {span(5, 90), span(140, 200)}, "test002": nil,
		"test003": {span(7, 7)}}, labels)
}

func TestCSVReadsTheSameHoweverItWasSaved(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	pick := func(choices ...string) string { return choices[rng.IntN(len(choices))] }
	for range 300 {
		separator := pick(",", ";", "\t")
		end := pick("\n", "\r\n", "\r")
		cell := pick("%v", `"%v"`, " %v ")
		row := func(first, clip, last any) string {
			return fmt.Sprintf(cell+separator+cell+separator+cell+pick("", separator)+end, first, clip, last)
		}
		text := pick("", "Labels, site 2"+end+end, "sep="+separator+end) +
			row(pick("first", "First"), pick("clip", "CLIP"), "last")
		want := eval.Labels{}
		for range 1 + rng.IntN(5) {
			clip, first := pick("a", "Küche 2"), 1+rng.IntN(2000)
			want[strings.ToLower(clip)] = append(want[strings.ToLower(clip)], span(first, first+9))
			text += row(first, clip, fmt.Sprint(first+9)+pick("", ".0")) + pick("", end, row("", "", ""))
		}
		switch pick("plain", "bom", "utf-16") {
		case "bom":
			text = "\uFEFF" + text
		case "utf-16":
			text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		}
		got, err := eval.ReadCSV(strings.NewReader(text))
		require.NoError(t, err, "%q", text)
		require.Equal(t, want, got, "%q", text)
	}
}

func TestBadLabelsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"a,1,2":                        "no header",
		"clip,first,last\n\na,0,2":     `line 3: "0" is not a frame number`,
		"clip;first;last\na;1.200;1.3": `line 2: "1.200" is not a frame number`,
		"clip,first,last\na,9,2":       "line 2: frames 9 to 2 run backwards",
		"clip,first,last\n,1,2":        "line 2: no clip",
		"clip,first,last\na,1,200,1,3": "line 2: more cells than the header",
		strings.Repeat("x", 9<<20):     "larger than 8 MiB",
	} {
		_, err := eval.ReadCSV(strings.NewReader(text))
		require.ErrorContains(t, err, want)
	}
}

func FuzzLabels(f *testing.F) {
	f.Add("clip,first,last\na,1,2\n")
	f.Add("x.gt_frame = [1:2, 5:9];")
	f.Fuzz(func(t *testing.T, text string) {
		fromCSV, _ := eval.ReadCSV(strings.NewReader(text))
		fromUCSD, _ := eval.ReadUCSD(strings.NewReader(text))
		for _, labels := range []eval.Labels{fromCSV, fromUCSD} {
			for _, spans := range labels {
				for _, s := range spans {
					require.True(t, s.First >= 1 && s.First <= s.Last, s)
				}
			}
		}
	})
}
