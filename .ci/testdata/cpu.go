// This program imports only flow and ml.
package main

import (
	"context"
	"log"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/ml"
)

func main() {
	a := flow.From([]float32{1, 2, 3, 4}).Rows(2)
	sum, err := ml.MatMul(a, a).Flat().Sum().Get(context.Background())
	if err != nil || sum != 54 {
		log.Fatalf("got %v and the error %v", sum, err)
	}
	log.Println("right, without cgo")
}
