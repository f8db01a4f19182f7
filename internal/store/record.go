package store

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"unsafe"
)

// Version is the format of every record. Records that users have stored must
// open in each later release. A new field that a reader can do without keeps
// the number; any other change needs a new one, and a migration.
const Version = 1

// A Kind is the first part of a key, and says what the record is for.
type Kind string

// The kinds of record. Those whose keys start with "cache:", "page:" or
// "result:" may be forgotten by a store that needs room. Such a store refuses the others.
const (
	Attempt  Kind = "once"     // the first call with an idempotency key
	Result   Kind = "result"   // its result, where that is kept apart
	Approval Kind = "approval" // a parked call
	Asked    Kind = "asked"    // the approval that an idempotency key waits for
	Denial   Kind = "denial"   // what voids the open approvals of an idempotency key
	Job      Kind = "job"      // a call that goes on after its answer
	Hold     Kind = "hold"     // whether a write of a resumed turn was held back
	Slots    Kind = "slots"
	Uses     Kind = "uses"
	Rate     Kind = "rate"
	Cached   Kind = "cache"
	Changes  Kind = "cache:changes" // what makes cached results out of date
	Page     Kind = "page"
	Trial    Kind = "trial" // shows that the store takes records that it may not forget
)

// Key names a record of this kind. It holds no outside text, only its digest.
func (k Kind) Key(parts ...string) string { return string(k) + ":" + Digest(parts...) }

// Digest hashes parts so that no two lists of them are confused.
func Digest(parts ...string) string {
	hash := sha256.New()
	var scratch [sha256.Size]byte
	for _, part := range parts {
		hash.Write(binary.AppendUvarint(scratch[:0], uint64(len(part))))
		hash.Write(unsafe.Slice(unsafe.StringData(part), len(part))) // only read, and a copy could be 30 MB
	}
	return hex.EncodeToString(hash.Sum(scratch[:0]))
}

type envelope[T any] struct {
	Version int `json:"v"`
	Data    *T  `json:"data"` // in a record from Edit, a stamp follows it
}

// Encode returns the stored form of a record, which must be plain data.
func Encode[T any](data *T) []byte { return marshal(envelope[T]{Version: Version, Data: data}) }

func marshal(plain any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // it would make some text six times as long
	if err := encoder.Encode(plain); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(text.Bytes(), []byte("\n"))
}

// Load returns the record at key and its stored form, both nil if there is none.
func Load[T any](ctx context.Context, s *Store, key string) (data *T, stored []byte, err error) {
	stored, err = s.Get(ctx, key)
	if err != nil || stored == nil {
		return nil, nil, err
	}
	var e envelope[T]
	err = json.Unmarshal(stored, &e)
	switch {
	case e.Version != Version && e.Version != 0:
		return nil, stored, fmt.Errorf("record %s has format version %d, and this release reads %d", key, e.Version, Version)
	case err != nil:
		return nil, stored, fmt.Errorf("record %s is damaged: %w", key, err)
	case e.Version == 0 || e.Data == nil:
		return nil, stored, fmt.Errorf("record %s is damaged", key)
	}
	return e.Data, stored, nil
}

// Seal encrypts plain data, so that only a holder of the secret can read it, and only under the same terms.
func Seal(secret, terms string, plain any) []byte {
	return newCipher(secret).Seal(nil, nil, marshal(plain), []byte(terms))
}

// Unseal reverses [Seal], and reports whether it could.
func Unseal(secret, terms string, sealed []byte, into any) bool {
	text, err := newCipher(secret).Open(nil, nil, sealed, []byte(terms))
	return err == nil && json.Unmarshal(text, into) == nil
}

func newCipher(secret string) cipher.AEAD {
	key := sha256.Sum256([]byte("toolbelt record key\x00" + secret))
	block, _ := aes.NewCipher(key[:]) // these fail only for a wrong size of key or block
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}
