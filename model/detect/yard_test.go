package detect

import (
	"image"
	"math"
	"math/rand/v2"
	"time"

	"github.com/oddcam/oddcam/core"
)

var yardGrid = core.Grid{Cols: 8, Rows: 6}

// A yard is an outdoor place at 52° north, seen from above. It has the sun's shadows,
// clouds, a lamp at night, leaves in summer, and people who pass by day. It is small,
// so that a year of it can be played.
type yard struct {
	rng *rand.Rand
	// crate is where something stands that does not belong.
	crate image.Rectangle
	// open says when people pass.
	open func(time.Time) bool

	// ground is how much light each pixel reflects. Sunlit is how much of the sun
	// reaches it, and lamplit how much of the lamp.
	ground, sunlit, lamplit []float64
	elevation               float64
	// cloud is how much of the sun is hidden, and is on its way to nextCloud.
	cloud, nextCloud float64
	// walker is where one is across the picture, if that is positive.
	walker float64

	empty, pix []uint8
	noise      []uint8
}

// A post casts a shadow. Its measures are in pixels.
type post struct{ x, y, radius, height float64 }

var (
	yardTree  = post{46, 14, 7, 14}
	yardPosts = []post{yardTree, {10, 52, 14, 22}, {28, 22, 1.5, 16}, {70, 36, 9, 12}}
)

func newYard(seed uint64) *yard {
	size := yardGrid.Size()
	pixels := size.X * size.Y
	y := &yard{
		rng: rand.New(rand.NewPCG(seed, 2)), open: func(t time.Time) bool { return t.Hour() >= 8 && t.Hour() < 21 },
		ground: make([]float64, pixels), sunlit: make([]float64, pixels), lamplit: make([]float64, pixels),
		empty: make([]uint8, pixels), pix: make([]uint8, pixels),
	}
	for i := range y.lamplit {
		y.lamplit[i] = 1 / (1 + math.Pow(math.Hypot(float64(i%size.X-28), float64(i/size.X-22))/20, 2))
	}
	for range 2 * pixels {
		y.noise = append(y.noise, uint8(y.rng.IntN(3)))
	}
	return y
}

// draw returns the picture at a time, which is a second after the last. The first
// is at a whole minute.
func (y *yard) draw(at time.Time) []uint8 {
	sunMoved := at.Second() == 0
	if sunMoved {
		y.placeSun(at)
	}
	y.moveClouds(at)
	if sunMoved || (y.elevation > 0 && math.Abs(y.nextCloud-y.cloud) > 0.005) {
		y.expose()
	}
	noise := y.noise[y.rng.IntN(len(y.pix)):]
	for i, p := range y.empty {
		y.pix[i] = p + noise[i]
	}
	if y.walker == 0 && y.open(at) && y.rng.IntN(180) == 0 {
		y.walker = 1
	}
	if y.walker > 0 {
		y.paint(image.Rect(-6, 26, 0, 38).Add(image.Pt(int(y.walker), 0)), 20)
		y.walker = math.Mod(y.walker+3, 73)
	}
	y.paint(y.crate, 25)
	return y.pix
}

func (y *yard) paint(area image.Rectangle, shade int) {
	size := yardGrid.Size()
	visible := area.Intersect(image.Rectangle{Max: size})
	for row := visible.Min.Y; row < visible.Max.Y; row++ {
		for col := visible.Min.X; col < visible.Max.X; col++ {
			y.pix[row*size.X+col] = uint8(shade + 10*((col-area.Min.X)/2%2+(row-area.Min.Y)/3%2))
		}
	}
}

// placeSun works out the shadows, and the season's ground.
func (y *yard) placeSun(at time.Time) {
	const latitude, tilt = 52 * math.Pi / 180, 23.4 * math.Pi / 180
	summer := -math.Cos(2 * math.Pi * float64(at.YearDay()+10) / 365)
	declination := tilt * summer
	hour := (at.Sub(at.Truncate(24*time.Hour)).Hours() - 12) * math.Pi / 12
	y.elevation = math.Sin(latitude)*math.Sin(declination) + math.Cos(latitude)*math.Cos(declination)*math.Cos(hour)
	east := math.Cos(declination) * math.Sin(hour)
	south := math.Cos(latitude)*math.Sin(declination) - math.Sin(latitude)*math.Cos(declination)*math.Cos(hour)

	width := yardGrid.Size().X
	for i := range y.ground {
		col, row := i%width, i/width
		y.ground[i] = yardGround(col, row, (summer+1)/2)
		y.sunlit[i] = 1
		for _, p := range yardPosts {
			if y.elevation > 0 {
				y.sunlit[i] *= p.lets(float64(col), float64(row), east/y.elevation, south/y.elevation)
			}
		}
	}
}

// lets returns how much light passes the post to a point, when a unit of its height
// casts a shadow of (dx, dy).
func (p post) lets(x, y, dx, dy float64) float64 {
	along := min(max(((x-p.x)*dx+(y-p.y)*dy)/(dx*dx+dy*dy), 0), p.height)
	x, y = x-p.x-along*dx, y-p.y-along*dy
	return min(max(math.Sqrt(x*x+y*y)-p.radius+0.5, 0), 1)
}

// yardGround is beds and paving, with a path across and a tree that is so far in leaf.
func yardGround(col, row int, leaf float64) float64 {
	grain := float64((col*col*7+row*13+col*row*5)%11) / 100
	switch {
	case math.Hypot(float64(col)-yardTree.x, float64(row)-yardTree.y) < yardTree.radius:
		return 0.4 - 0.3*leaf + grain
	case row >= 25 && row < 39:
		return 0.5 + grain
	case (col/11+row/9)%2 == 0:
		return 0.2 - 0.1*leaf + grain
	}
	return 0.35 + grain
}

// moveClouds gives clear days, dull days, and days on which the sun comes and goes.
func (y *yard) moveClouds(at time.Time) {
	if y.rng.IntN(300) == 0 {
		cover := rand.New(rand.NewPCG(uint64(at.YearDay()), uint64(at.Hour()/6))).Float64()
		y.nextCloud = min(max(8*(1.6*cover-0.3-y.rng.Float64()), 0), 1)
	}
	y.cloud += (y.nextCloud - y.cloud) / 10
}

// expose lights the ground, as a camera would that sets its own exposure.
func (y *yard) expose() {
	sky := max(y.elevation+0.1, 0.002)
	sun := 4 * max(y.elevation, 0) * (1 - y.cloud)
	lamp := 0.0
	if y.elevation < -0.05 {
		lamp = 0.03
	}
	gain := 1 / (sky + sun + lamp)
	for i, ground := range y.ground {
		y.empty[i] = uint8(250 * math.Sqrt(gain*ground*(sky+sun*y.sunlit[i]+lamp*y.lamplit[i])))
	}
}
