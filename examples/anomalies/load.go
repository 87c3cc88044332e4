package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"
	"time"
)

// load reads a CSV file. A time without a zone is in UTC.
func load(path string) (readings []Reading, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	lines := csv.NewReader(strings.NewReader(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))))
	lines.FieldsPerRecord, lines.LazyQuotes = -1, true
	for isTitles := true; ; isTitles = false {
		fields, err := lines.Read()
		if errors.Is(err, io.EOF) {
			return readings, nil
		} else if err != nil {
			return nil, err
		}
		line, _ := lines.FieldPos(0)
		r, err := parse(fields)
		switch {
		case isTitles && err != nil, strings.TrimSpace(strings.Join(fields, "")) == "":
		case err != nil:
			return nil, fmt.Errorf("line %d: %w", line, err)
		case len(readings) > 0 && r.Time < readings[len(readings)-1].Time:
			return nil, fmt.Errorf("line %d is earlier than the one before; sort the file by time", line)
		default:
			readings = append(readings, r)
		}
	}
}

func parse(fields []string) (Reading, error) {
	if len(fields) != 2 {
		return Reading{}, fmt.Errorf("%.80q should be a time and a number, in UTF-8 with one comma between", fields)
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(fields[1]), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return Reading{}, fmt.Errorf("%.40q should be a number such as -12.5", fields[1])
	}
	when, err := parseTime(strings.Trim(fields[0], " \t\ufeff"))
	return Reading{when.UnixMicro(), value}, err
}

// parseTime takes the forms of ISO 8601 that pandas, databases and spreadsheets write.
func parseTime(text string) (time.Time, error) {
	for _, clock := range []string{" 15:04:05", "T15:04:05", "", " 15:04", "T15:04"} {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07"} {
			if when, err := time.Parse(time.DateOnly+clock+zone, text); err == nil {
				return when, nil
			}
		}
	}
	return time.Time{}, fmt.Errorf("%.40q should be a time such as 2024-01-31 18:00:00", text)
}
