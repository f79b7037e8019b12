package graph_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
)

func ExampleNearest() {
	samples := mat.NewDense(4, 2, []float64{
		1, 0,
		4, 3,
		0, 1,
		0, 7,
	})
	g, err := graph.Nearest(context.Background(), samples, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", mat.Formatted(g.Laplacian()))
	// Output:
	// ⎡ 0.8  -0.8   0.0   0.0⎤
	// ⎢-0.8   0.8   0.0   0.0⎥
	// ⎢ 0.0   0.0   1.0  -1.0⎥
	// ⎣ 0.0   0.0  -1.0   1.0⎦
}

func ExampleBlocks() {
	g, err := graph.Blocks(core.Grid{Cols: 3, Rows: 3}, 2, 0.5)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("corner", g.Degree(0), "side", g.Degree(1), "middle", g.Degree(4))
	// Output: corner 3.5 side 5.5 middle 8.5
}
