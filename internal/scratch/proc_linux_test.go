package scratch

import (
	"math"
	"testing"
	"testing/fstest"
)

func filesOf(texts map[string]string) fstest.MapFS {
	files := fstest.MapFS{}
	for name, text := range texts {
		files[name] = &fstest.MapFile{Data: []byte(text + "\n")}
	}
	return files
}

func TestCgroupLimit(t *testing.T) {
	const groups, v2, v1 = "proc/self/cgroup", "sys/fs/cgroup/", "sys/fs/cgroup/memory/"
	for _, c := range []struct {
		name  string
		files map[string]string
		want  uint64
	}{
		{"no files", nil, math.MaxUint64},
		{"no limit", map[string]string{groups: "0::/", v2 + "memory.max": "max"}, math.MaxUint64},
		{"a container", map[string]string{groups: "0::/", v2 + "memory.max": "268435456"}, 256 << 20},
		{"a group outside the namespace", map[string]string{groups: "0::/../x", v2 + "memory.max": "7"}, 7},
		{"a parent's limit", map[string]string{
			groups: "0::/a/b:c/d", v2 + "a/b:c/d/memory.max": "max",
			v2 + "a/b:c/memory.max": "5000000000", v2 + "a/memory.max": "6000000000", v2 + "e/memory.max": "1",
		}, 5e9},
		{"version 1", map[string]string{
			groups:                         "5:cpu,cpuacct:/b\n4:memory:/a\n0::/",
			v1 + "a/memory.limit_in_bytes": "300", v1 + "b/memory.limit_in_bytes": "1",
			v1 + "memory.limit_in_bytes": "9223372036854771712",
		}, 300},
		{"version 1 in a container", map[string]string{
			groups: "4:memory:/docker/0a1b", v1 + "memory.limit_in_bytes": "400",
		}, 400},
	} {
		if got := cgroupLimit(filesOf(c.files)); got != c.want {
			t.Errorf("%s: got %d, want %d", c.name, got, c.want)
		}
	}
}

func TestPagesOfFilesAreNotHeld(t *testing.T) {
	if got := privatePages(filesOf(map[string]string{"proc/self/statm": "9000 700 200 5 0 800 0"})); got != 500 {
		t.Errorf("got %d pages, want 500", got)
	}
}
