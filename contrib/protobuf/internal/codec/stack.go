package codec

// growStack makes room for protojson in one step. A call with a deadline runs on
// a new goroutine, whose small stack would otherwise be copied several times,
// each time with more frames on it.
func growStack() { enterLargeFrame(false) }

// enterLargeFrame has a large frame, and spends no time on it unless fill is set.
//
//go:noinline
func enterLargeFrame(fill bool) {
	if fill {
		var room [12 << 10]byte
		keep(room[:])
	}
}

//go:noinline
func keep([]byte) {}
