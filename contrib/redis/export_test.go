package redis

import "time"

// Patient is for tests that must not fail because the machine is slow.
func Patient() Option { return Option{func(s *store) { s.timeout = 5 * time.Minute }} }
