package scan

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/report"
)

func (s *scanner) writeEvents(moments []*Moment) error {
	rows := [][]string{{
		"rank", "start", "end", "score", "reason", "file", "offset_seconds", "camera", "kind", "zones", "boxes", "clip",
		"labels",
	}}
	for _, m := range moments {
		end := m.End.Add(time.Second - 1) // times are cut to whole seconds, and are to cover the moment
		rows = append(rows, []string{
			strconv.Itoa(m.Rank), m.Start.Format(time.RFC3339), end.Format(time.RFC3339),
			fmt.Sprintf("%.2f", m.Score), m.Reason.Text,
			report.Cell(m.File), fmt.Sprintf("%.1f", m.Offset.Seconds()), report.Cell(m.Camera), m.Reason.Kind,
			report.Cell(strings.Join(m.Zones, ", ")), m.regions(), m.Clip(), strings.Join(m.Labels, ", "),
		})
	}
	var table bytes.Buffer
	if err := csv.NewWriter(&table).WriteAll(rows); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.Out, EventsName), table.Bytes(), 0o666)
}
