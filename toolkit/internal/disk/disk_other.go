//go:build !unix

package disk

import (
	"io/fs"
	"os"
)

const nonBlocking = 0

func keepOwner(*os.File, fs.FileInfo) {}

// HasOtherNames reports false, since a file's description has no count of hard links here.
func HasOtherNames(fs.FileInfo) bool { return false }
