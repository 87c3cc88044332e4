package native

import (
	"reflect"
	"strings"
	"testing"

	"github.com/cogentcore/webgpu/wgpu"
)

func TestHandlesAreWhereWeLookForThem(t *testing.T) {
	own := reflect.TypeFor[handles]().Field(1)
	for _, wrapper := range []reflect.Type{reflect.TypeFor[wgpu.Buffer](), reflect.TypeFor[wgpu.Queue]()} {
		if field := wrapper.Field(1); field.Offset != own.Offset || !strings.HasSuffix(field.Type.Name(), "WGPU"+wrapper.Name()) {
			t.Errorf("the second field of %v is %+v", wrapper, field)
		}
	}
}

func TestAnInstanceIsOnlyItsHandle(t *testing.T) {
	if instance := reflect.TypeFor[wgpu.Instance](); instance.NumField() != 1 || !strings.HasSuffix(instance.Field(0).Type.Name(), "WGPUInstance") {
		t.Errorf("%v has %d fields, and the first is %+v", instance, instance.NumField(), instance.Field(0))
	}
}

func TestLargestLimitsAreClamped(t *testing.T) {
	if got := limitsOf(wgpu.Limits{MaxBufferSize: wgpu.LimitU64Undefined}, false).BufferBytes; got != 1<<40 {
		t.Errorf("2^64-1 becomes %d", got)
	}
}
