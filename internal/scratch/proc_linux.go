package scratch

import (
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
)

// cgroupLimit returns the least memory limit of the process's control groups, or MaxUint64.
func cgroupLimit(root fs.FS) uint64 {
	least := uint64(math.MaxUint64)
	for line := range strings.Lines(textOf(root, "proc/self/cgroup")) {
		_, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		switch controllers, group, _ := strings.Cut(rest, ":"); {
		case controllers == "": // version 2
			least = min(least, inheritedLimit(root, "sys/fs/cgroup", group, "memory.max"))
		case slices.Contains(strings.Split(controllers, ","), "memory"):
			least = min(least, inheritedLimit(root, "sys/fs/cgroup/memory", group, "memory.limit_in_bytes"))
		}
	}
	return least
}

// inheritedLimit returns the least number in the files of a group and of those above it.
// A container may see its own group at the mount, whatever the group is called.
func inheritedLimit(root fs.FS, mount, group, file string) uint64 {
	least := uint64(math.MaxUint64)
	for group = path.Join("/", group); ; group = path.Dir(group) {
		if limit, err := strconv.ParseUint(textOf(root, path.Join(mount, group, file)), 10, 64); err == nil {
			least = min(least, limit)
		}
		if group == "/" {
			return least
		}
	}
}

// privatePages returns how many resident pages of the process no file stands behind, or 0 if that is not known.
func privatePages(root fs.FS) uint64 {
	var mapped, resident, shared uint64
	if _, err := fmt.Sscan(textOf(root, "proc/self/statm"), &mapped, &resident, &shared); err != nil {
		return 0
	}
	return resident - min(shared, resident)
}

// textOf returns nothing for a file that cannot be read.
func textOf(root fs.FS, name string) string {
	text, _ := fs.ReadFile(root, name)
	return strings.TrimSpace(string(text))
}
