package rpca_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/oddcam/oddcam/model/rpca"
)

// Fifty sensors follow one wave, each with its own gain. One of them glitches.
func Example() {
	const moments, sensors = 400, 50
	readings := mat.NewDense(moments, sensors, nil)
	readings.Apply(func(t, sensor int, _ float64) float64 { return math.Sin(float64(t)) * float64(1+sensor%3) }, readings)
	readings.Set(390, 7, readings.At(390, 7)+20)

	tracker, err := rpca.New(sensors, rpca.DefaultOptions(sensors, 1))
	if err != nil {
		log.Fatal(err)
	}
	split, err := tracker.Track(context.Background(), readings)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", split.Sparse.RawRowView(390)[5:10])
	// Output: [0 0 20 0 0]
}

func ExampleTracker_MarshalBinary() {
	tracker, err := rpca.New(50, rpca.DefaultOptions(50, 3))
	if err != nil {
		log.Fatal(err)
	}
	saved, err := tracker.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}
	var resumed rpca.Tracker
	if err := resumed.UnmarshalBinary(saved); err != nil {
		log.Fatal(err)
	}
	fmt.Println(resumed.Basis().Dims())
	// Output: 50 6
}
