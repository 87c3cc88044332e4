package shader

import (
	"reflect"
	"testing"
	"unsafe"
)

func TestEveryFieldOfAVariantIsInTheKey(t *testing.T) {
	var p Program
	fields := map[string]string{string(p.AppendKey(nil)): "no field"}
	var visit func(name string, v reflect.Value)
	visit = func(name string, v reflect.Value) {
		if v.Kind() == reflect.Struct {
			for k := range v.NumField() {
				visit(v.Type().Field(k).Name, v.Field(k))
			}
			return
		}
		*(*byte)(unsafe.Pointer(v.UnsafeAddr())) = 1 // reflect sets no field that is not exported
		key := string(p.AppendKey(nil))
		if other, isTaken := fields[key]; isTaken {
			t.Errorf("setting %s gives the same key as setting %s", name, other)
		}
		fields[key], p = name, Program{}
	}
	visit("variant", reflect.ValueOf(&p.variant).Elem())
}
