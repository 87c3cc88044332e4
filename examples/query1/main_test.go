package main

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/millrace-go/millrace/flow"
	flowarrow "github.com/millrace-go/millrace/interop/arrow"
)

var until = time.Date(1998, 9, 2, 0, 0, 0, 0, time.UTC)

func plainSummary(sales []sale) (lines []line) {
	groups := map[string]line{}
	for _, s := range sales {
		if s.shipDate.ToTime().After(until) {
			continue
		}
		l := groups[s.returnFlag+s.lineStatus]
		l.returnFlag, l.lineStatus = s.returnFlag, s.lineStatus
		l.totals.Quantity += s.quantity
		l.totals.Price += s.price
		l.totals.Discounted += s.price * (100 - s.discount)
		l.totals.Charge += s.price * (100 - s.discount) * (100 + s.tax)
		l.totals.Discount += s.discount
		l.count++
		groups[s.returnFlag+s.lineStatus] = l
	}
	for _, kind := range slices.Sorted(maps.Keys(groups)) {
		lines = append(lines, groups[kind])
	}
	return lines
}

func written(t *testing.T, sales []sale) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "lineitem.parquet")
	if err := writeSales(path, sales, 30_000); err != nil {
		t.Fatal(err)
	}
	return path
}

func streamed(t *testing.T, path string, labels *flowarrow.Labels) flow.Flow[Item] {
	t.Helper()
	table, err := openTable(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = table.Close() })
	return itemsIn(t.Context(), table, labels)
}

// byDate gives the row groups different dictionaries.
func byDate(sales []sale) []sale {
	slices.SortStableFunc(sales, func(a, b sale) int { return cmp.Compare(b.shipDate, a.shipDate) })
	return sales
}

func TestTheSameSummaryAsALoopInOnePass(t *testing.T) {
	var logged bytes.Buffer
	log.SetOutput(&logged)
	defer log.SetOutput(os.Stderr)
	var labels flowarrow.Labels
	sales := byDate(madeUpSales(200_000))
	got, err := summarise(t.Context(), streamed(t, written(t, sales), &labels), &labels, until)
	if want := plainSummary(sales); err != nil || len(want) != 4 || !slices.Equal(got, want) {
		t.Errorf("got %v and the error %v, want %v", got, err, want)
	}
	if passes := strings.Count(logged.String(), "read 200000 of 200000 rows"); passes != 1 {
		t.Errorf("the file was read %d times:\n%s", passes, &logged)
	}
}

func TestEachPassStreamsEveryRowInOrder(t *testing.T) {
	var labels flowarrow.Labels
	sales := byDate(madeUpSales(100_000))
	items := streamed(t, written(t, sales), &labels)
	isSame := func(got Item, s sale) bool {
		flag, status := labels.Code(s.returnFlag), labels.Code(s.lineStatus)
		return got == Item{s.quantity, s.price, s.discount, s.tax, flag, status, s.shipDate}
	}
	for _, n := range []int{len(sales), 3, len(sales)} {
		if got, err := items.Take(n).Collect(t.Context()); err != nil || !slices.EqualFunc(got, sales[:n], isSame) {
			t.Errorf("the first %d rows differ, with the error %v", n, err)
		}
	}
}

// DuckDB wrote the file and gave the answer, by testdata/lineitem.sql.
func TestAFileFromDuckDB(t *testing.T) {
	var got strings.Builder
	if err := run(t.Context(), "testdata/lineitem.parquet", until, &got); err != nil {
		t.Fatal(err)
	}
	want, err := os.ReadFile("testdata/answer.txt")
	if err != nil || !slices.Equal(strings.Fields(got.String()), strings.Fields(string(want))) {
		t.Errorf("got\n%s\nand the error %v, want\n%s", &got, err, want)
	}
}

func TestBadFiles(t *testing.T) {
	cut := written(t, madeUpSales(100))
	if err := os.Truncate(cut, 1000); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{cut, "main.go", "no-such-file"} {
		if err := run(t.Context(), path, until, io.Discard); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%s gives the error %v", path, err)
		}
	}
	costly := sale{price: 5e14, returnFlag: "A", lineStatus: "F", shipDate: arrow.Date32FromTime(until)}
	path := written(t, []sale{costly, costly})
	if err := run(t.Context(), path, until, io.Discard); !errors.Is(err, flow.ErrOverflow) {
		t.Errorf("charges past int64 give the error %v", err)
	}
}
