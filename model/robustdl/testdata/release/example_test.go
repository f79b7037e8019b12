package robustdl_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/oddcam/oddcam/graph"
	"github.com/oddcam/oddcam/model/robustdl"
)

// All but one of these rows are multiples of (1, 2, 3).
var rows = mat.NewDense(6, 3, []float64{
	1, 2, 3,
	2, 4, 6,
	3, 6, 9,
	9, 0, 1,
	4, 8, 12,
	5, 10, 15,
})

// Eight pressure gauges rise and fall together, but for one moment.
func ExampleDefaultOptions() {
	readings := mat.NewDense(200, 8, nil)
	readings.Apply(func(t, gauge int, _ float64) float64 {
		return 1013 + math.Sin(float64(t)/10)*float64(1+gauge)
	}, readings)
	readings.Set(120, 2, readings.At(120, 2)+3)

	fit, err := robustdl.Fit(context.Background(), readings, robustdl.DefaultOptions(readings))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s, and row %d stands out most\n", fit.Stop, slices.Index(fit.Scores, slices.Max(fit.Scores)))
	// Output: converged, and row 120 stands out most
}

func ExampleFit() {
	fit, err := robustdl.Fit(context.Background(), rows, robustdl.Options{Atoms: 1, Eta: 0.01, Lambda: 0.5})
	if err != nil {
		log.Fatal(err)
	}
	for n := range fit.Scores {
		if fit.IsOutlier(n) {
			fmt.Println("row", n, "is an outlier")
		}
	}
	fmt.Printf("%s, with the atom %.1f\n", fit.Stop, fit.Atoms.RawRowView(0))
	// Output:
	// row 3 is an outlier
	// converged, with the atom [0.3 0.5 0.8]
}

func ExampleResult_Encode() {
	ctx := context.Background()
	fit, err := robustdl.Fit(ctx, rows, robustdl.Options{Atoms: 1, NonZeros: 1, Lambda: 0.5})
	if err != nil {
		log.Fatal(err)
	}
	_, residuals, err := fit.Encode(ctx, mat.NewDense(2, 3, []float64{
		6, 12, 18,
		3, 2, 1,
	}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(mat.Norm(residuals.RowView(0), 2) > fit.Lambda, mat.Norm(residuals.RowView(1), 2) > fit.Lambda)
	// Output: false true
}

func ExampleResult_MarshalBinary() {
	ctx := context.Background()
	fit, err := robustdl.Fit(ctx, rows, robustdl.Options{Atoms: 1, Eta: 0.01, Lambda: 0.5})
	if err != nil {
		log.Fatal(err)
	}
	fit.Codes, fit.Outliers = nil, nil // new samples need only the dictionary
	saved, err := fit.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}

	var loaded robustdl.Result
	if err := loaded.UnmarshalBinary(saved); err != nil {
		log.Fatal(err)
	}
	codes, _, err := loaded.Encode(ctx, mat.NewDense(1, 3, []float64{6, 12, 18}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", codes.At(0, 0))
	// Output: 22.4
}

// Between two outliers, a sample that would not stand out alone does.
func ExampleSolveOutliers() {
	residuals := mat.NewDense(4, 1, []float64{5, 0.8, 5, 0.8})
	chain, err := graph.FromEdges(4, []graph.Edge{{From: 0, To: 1, Weight: 1}, {From: 1, To: 2, Weight: 1}})
	if err != nil {
		log.Fatal(err)
	}
	s, err := robustdl.SolveOutliers(context.Background(), residuals, robustdl.Options{
		Lambda: 1, Graph: chain, Mu: 0.5, Solver: robustdl.Accelerated,
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", mat.Col(nil, 0, s.Outliers))
	// Output: [3.2 1.5 3.2 0.0]
}
