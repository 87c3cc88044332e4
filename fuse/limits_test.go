package fuse_test

import (
	"reflect"
	"testing"

	"github.com/millrace-go/millrace/fuse"
)

// SharesPlans names each field. One that it left out would hand a backend the plan of another.
func TestEachLimitTellsPlansApart(t *testing.T) {
	for field := range reflect.TypeFor[fuse.Limits]().Fields() {
		var plain, changed fuse.Limits
		switch value := reflect.ValueOf(&changed).Elem().FieldByIndex(field.Index); value.Kind() {
		case reflect.Func: // the Name stands for it
			continue
		case reflect.Bool:
			value.SetBool(true)
		case reflect.String:
			value.SetString("another")
		default:
			value.SetInt(1)
		}
		if plain.SharesPlans(&changed) {
			t.Errorf("limits that differ in %s share plans", field.Name)
		}
	}
}
