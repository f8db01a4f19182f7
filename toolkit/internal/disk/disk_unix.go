//go:build unix

package disk

import (
	"io/fs"
	"os"
	"syscall"
)

// nonBlocking keeps open from waiting if a file has just been swapped for a pipe.
const nonBlocking = syscall.O_NONBLOCK

// keepOwner keeps as much of the ownership as this process may set.
func keepOwner(file *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok && file.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = file.Chown(-1, int(stat.Gid))
	}
}

// HasOtherNames reports whether a file has several hard links.
func HasOtherNames(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && stat.Nlink > 1
}
