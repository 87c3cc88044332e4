// Command query1 answers TPC-H's query 1, the pricing summary, in one pass over a Parquet file of any size.
//
//	go -C examples/query1 run . $PWD/lineitem.parquet
//
// Without a file it makes one. It is a module of its own, since the Parquet reader depends on gRPC.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/millrace-go/millrace/flow"
	flowarrow "github.com/millrace-go/millrace/interop/arrow"
)

// Item is a row of the table lineitem. Its numbers are in hundredths, and its strings are codes.
type Item struct {
	Quantity   int64        `arrow:"l_quantity"`
	Price      int64        `arrow:"l_extendedprice"`
	Discount   int64        `arrow:"l_discount"`
	Tax        int64        `arrow:"l_tax"`
	ReturnFlag uint32       `arrow:"l_returnflag"`
	LineStatus uint32       `arrow:"l_linestatus"`
	ShipDate   arrow.Date32 `arrow:"l_shipdate"`
}

// Kind is the two keys.
type Kind struct{ ReturnFlag, LineStatus uint32 }

// Totals are exact, or the run gives flow.ErrOverflow. Discounted has four decimal places, and Charge six.
type Totals struct{ Quantity, Price, Discounted, Charge, Discount int64 }

// line is a line of the report. Its three averages follow from the totals and the count.
type line struct {
	returnFlag, lineStatus string
	totals                 Totals
	count                  int64
}

func summarise(ctx context.Context, items flow.Flow[Item], labels *flowarrow.Labels, until time.Time) ([]line, error) {
	shipped := items.Filter("x.ShipDate <= until", flow.Vars{"until": arrow.Date32FromTime(until)})
	amounts := flow.MapTo[Totals](shipped, `
		let discounted = x.Price * (100 - x.Discount);
		Totals(x.Quantity, x.Price, discounted, discounted * (100 + x.Tax), x.Discount)`)
	groups := flow.GroupBy(amounts, flow.MapTo[Kind](shipped, "Kind(x.ReturnFlag, x.LineStatus)"))

	var (
		kinds  []Kind
		totals []Totals
		counts []int64
	)
	err := flow.Run(ctx, groups.Keys().To(&kinds), groups.Sum().To(&totals), groups.Count().To(&counts))
	if err != nil {
		return nil, err
	}

	names, lines := labels.Names(), make([]line, len(kinds))
	for k, kind := range kinds {
		lines[k] = line{names[kind.ReturnFlag], names[kind.LineStatus], totals[k], counts[k]}
	}
	slices.SortFunc(lines, func(a, b line) int { // codes are in the order in which the file has their strings
		return cmp.Or(cmp.Compare(a.returnFlag, b.returnFlag), cmp.Compare(a.lineStatus, b.lineStatus))
	})
	return lines, nil
}

// decimal prints every digit, of which a float64 would lose some.
func decimal(x int64, places int) string {
	digits := fmt.Sprintf("%.*d", places+1, x)
	return digits[:len(digits)-places] + "." + digits[len(digits)-places:]
}

func report(out io.Writer, lines []line) error {
	text := "flag\tstatus\tsum_qty\tsum_base_price\tsum_disc_price\tsum_charge\tavg_qty\tavg_price\tavg_disc\tcount\t\n"
	for _, l := range lines {
		t, mean := l.totals, func(hundredths int64) float64 { return float64(hundredths) / 100 / float64(l.count) }
		text += fmt.Sprintf("%s\t%s\t%s\t%s\t%s\t%s\t%.4f\t%.4f\t%.6f\t%d\t\n", l.returnFlag, l.lineStatus,
			decimal(t.Quantity, 2), decimal(t.Price, 2), decimal(t.Discounted, 4), decimal(t.Charge, 6),
			mean(t.Quantity), mean(t.Price), mean(t.Discount), l.count)
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	_, err := io.WriteString(table, text)
	return errors.Join(err, table.Flush())
}

func run(ctx context.Context, path string, until time.Time, out io.Writer) error {
	if path == "" {
		folder, err := os.MkdirTemp("", "query1")
		if err != nil {
			return err
		}
		defer os.RemoveAll(folder) //nolint:errcheck // it is temporary
		path = filepath.Join(folder, "lineitem.parquet")
		log.Print("making a table, since no file is named")
		if err := writeSales(path, madeUpSales(2_000_000), 250_000); err != nil {
			return err
		}
	}
	table, err := openTable(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	defer table.Close() //nolint:errcheck // it was only read
	var labels flowarrow.Labels
	lines, err := summarise(ctx, itemsIn(ctx, table, &labels), &labels, until)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return report(out, lines)
}

func main() {
	days := flag.Int("days", 90, "count what was shipped at least so many days before 1998-12-01")
	flag.Parse()
	if flag.NArg() > 1 {
		log.Fatalf("there are the arguments %q; give the flags and then one file", flag.Args())
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, flag.Arg(0), time.Date(1998, 12, 1-*days, 0, 0, 0, 0, time.UTC), os.Stdout)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}
