package cpu

import "github.com/millrace-go/millrace/backend/cpu/internal/tile"

// scansShortRows reports whether each row is one group, so that a lane scans it from start to end.
func (j *job) scansShortRows() bool {
	const longest = 100
	fillsLanes := j.AllRows >= j.RowCols // well enough to beat starting each row by itself
	return j.RowCols <= longest && fillsLanes && !j.Sinks[0].Exclusive && !j.Sinks[0].Carried
}

func (j *job) scanShortRows() {
	perTask := max(j.taskPoints()/j.Cols/j.lanes, 1) * j.lanes
	j.parallel(ceilDiv(j.Rows, perTask), func(w *worker, task int) {
		s, end := w.startGroups(w.Cols, w.identity), min((task+1)*perTask, w.Rows)
		for row := task * perTask; row < end; row += w.lanes {
			s.scanStrip(row, min(w.lanes, end-row))
		}
	})
}

func (s *groupScan) scanStrip(row, rows int) {
	s.groups, s.points = rows, rows*s.groupPoints
	m := s.sweeper(starting, alongRows)
	for k, v := range s.state {
		if rows < s.lanes { // lest a merge loop on what the spare lanes hold
			tile.FillPairs(s.tiles(s.line, k), v.identity)
		}
		m.aimLine(k, s.tiles(s.line, k))
	}
	m.run(&sweep{origin: point{row: row}, laneStep: nextRow, tileStep: nextCol, lanes: rows, tiles: s.groupPoints})
	s.merge(s.members, s.groupPoints, s.at(s.members, s.lanes), s.at(s.line, 0))
	s.deliver(s.output(0, row))
}
