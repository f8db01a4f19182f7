package deadline

// GrowStack makes room on a new goroutine whose calls will go deep. Its stack would
// otherwise be copied several times, each time with more frames on it.
func GrowStack() { enterLargeFrame(false) }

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
