package table

import (
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core"
)

var want = &core.Matrix{Rows: 3, Cols: 2, Data: []float32{1.5, -2, 3, 4000, 5, 0.25}}

func TestATableAsPeopleSaveIt(t *testing.T) {
	for _, text := range []string{
		"1.5,-2\n3,4e3\n5,0.25",
		"\uFEFFa,b\r\n1.5,-2\r\n\r\n3,4000\r\n,\r\n5,.25\r\n",
		"Readings, March\n\nA;B\n1,5;−2\n3;4000\n5;0,25\n",
		"# made by hand\n 1.5  -2\n 3 4000\n 5 0.25\n",
		"a\tb\t\r1.5\t-2\t\r3\t4000\t\r5\t0.25\t\r",
		",a,b\n0,1.5,-2\n1,3,4000\n2,5,0.25\n",
		"a,b\n\"1,5\",-2\na,b\n3, 4000\n5,\"0,25\"\n",
	} {
		got, err := read(strings.NewReader(text), false, Options{})
		require.NoError(t, err, text)
		require.Equal(t, &Table{Matrix: *want}, got, text)
	}
}

func TestOptionsAndGzip(t *testing.T) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write([]byte("Name;2020;2021;x\na;1,500;-2;\nb;3;4000;1\nc;5;0,250;\n"))
	require.NoError(t, w.Close())
	got, err := read(&zipped, true, Options{Ignore: []string{"name", "4"}, Header: new(true), Decimal: ","})
	require.NoError(t, err)
	require.Equal(t, *want, got.Matrix)
}

func TestWhatIsWrongOrAmbiguousIsNamed(t *testing.T) {
	for text, message := range map[string]string{
		"":                             "no rows",
		"a,b\n":                        "no numbers",
		"1,x\n3,4\n5,6\n":              `line 1, column 2: "x" is not a plain number`,
		"a,b\n1,2\n3,\n5,6\n":          `line 3, column 2 ("b"): no value`,
		"id,a\nx,2\ny,4\n":             "--ignore 1",
		"1,2\n#DIV/0!,4\n5,6\n":        "line 2, column 1",
		"1,2\n3,NaN\n5,6\n":            "not a number within",
		"1,2\n3,4,5\n5,6\n":            "line 2: 3 cells",
		"0,1,2\n4,5,6\n7,8,9\n":        "--header",
		"1;2\n3;1,500\n5;6\n":          "decimals or thousands",
		"1.5;2\n3;1,500\n5;6\n":        "another decimal mark",
		"\x1f\x8b\x08\x00\x00\x00\x00": "not text",
	} {
		_, err := read(strings.NewReader(text), false, Options{})
		require.ErrorContains(t, err, message, text)
	}
}

func TestRowsThatAreNoSamplesKeepTheirNumbers(t *testing.T) {
	for text, rows := range map[string][]int{
		"a,b\nn/a,N/A\n1,2\n3,4\n":           {1},
		"-,-\n1,2\nNaN,NaN\n3,4\n#N/A,\n":    {1, 3, 5},
		",a,b\nx,1,2\ny,3,4\nTotal:,4,6\n":   {3},
		"a,b\n1,2\n3,4\nTOTAL,6\n":           {3},
		"1,2\n3,4\nna,na\n5,6\n7,8\n16,20\n": {3, 6},
	} {
		got, err := read(strings.NewReader(text), false, Options{})
		require.NoError(t, err, text)
		require.Len(t, got.Omitted, len(rows), text)
		for i, row := range rows {
			require.Equal(t, row, got.Omitted[i].Row, text)
		}
	}
}
