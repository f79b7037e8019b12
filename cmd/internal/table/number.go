package table

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/oddcam/oddcam/core"
)

// grouped matches a number whose one mark may part either its decimals or its thousands.
var grouped = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)

// numbers reads the cells of one table, which must agree on their decimal mark.
type numbers struct {
	// decimal is the mark, once it is certain. Guessed is a cell that was read as if
	// it had one of guess.
	decimal, guess, guessed string
}

func isNumber(cell string) bool {
	_, err := strconv.ParseFloat(strings.NewReplacer(",", "", ".", "", "−", "-").Replace(cell), 64)
	return err == nil || errors.Is(err, strconv.ErrRange)
}

func (n *numbers) parse(cell string) (float32, error) {
	if cell == "" {
		return 0, errors.New("no value")
	}
	text, mark := strings.ReplaceAll(cell, "−", "-"), ""
	if at := strings.LastIndexAny(text, ".,"); at >= 0 {
		mark = text[at : at+1]
	}
	x, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	switch {
	case err != nil:
		return 0, fmt.Errorf("%.40q is not a plain number", cell)
	case !(math.Abs(x) <= core.Largest):
		return 0, fmt.Errorf("%.40q is not a number within ±%g", cell, core.Largest)
	case mark == "" || mark == n.decimal:
	case n.decimal != "" || (n.guess != "" && mark != n.guess):
		return 0, fmt.Errorf("%.40q has another decimal mark than the rest, or marks its thousands", cell)
	case grouped.MatchString(text):
		n.guess, n.guessed = mark, cell
	default:
		n.decimal = mark
	}
	return float32(x), nil
}

// doubt reports commas that might all have been marks of thousands.
func (n *numbers) doubt() error {
	if n.decimal == "" && n.guess == "," {
		return fmt.Errorf("does %q have decimals or thousands? Give --decimal-comma, or save it without marks of thousands",
			n.guessed)
	}
	return nil
}
