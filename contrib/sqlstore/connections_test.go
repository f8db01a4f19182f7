package sqlstore_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/contrib/sqlstore"
)

func TestABusyStoreGivesEveryConnectionBack(t *testing.T) {
	for name, limit := range map[string]int{"a default pool": 0, "a limit that is set later": 3} {
		t.Run(name, func(t *testing.T) {
			each(t, serverKinds, func(t *testing.T, d database) {
				db := d.pool(t)
				store, err := d.open(t.Context(), db, sqlstore.Options{})
				require.NoError(t, err)
				db.SetMaxOpenConns(limit)

				var callers sync.WaitGroup
				for caller := range 32 {
					callers.Go(func() {
						for i := range 20 {
							key := fmt.Sprint(caller, ":", i)
							swapped, err := store.CompareAndSwap(t.Context(), key, nil, []byte(key), time.Hour)
							assert.True(t, swapped, err)
							value, err := store.Get(t.Context(), key)
							assert.Equal(t, key, string(value), err)
						}
					})
				}
				callers.Wait()
				// The pool also counts as in use a connection that it is still opening,
				// for a caller who has since been given another.
				noneInUse := func() bool { return db.Stats().InUse == 0 }
				assert.Eventually(t, noneInUse, time.Minute, 10*time.Millisecond)
			})
		})
	}
}
