package monitor

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/availexporter/availexporter/internal/store"
)

// ring keeps the latest items, in memory and in a bucket. Its slots are reused, which bounds the file
// and also the backlog while the disk fails.
type ring[T any] struct {
	bucket store.Bucket
	size   int
	queue  func(bucket store.Bucket, name string, value any)
	// items are oldest first, and next is the number of the one to come.
	items []T
	next  uint64
}

type slot[T any] struct {
	Number uint64 `json:"n"`
	Item   T      `json:"item"`
}

func newRing[T any](bucket store.Bucket, size int, stored store.Records, queue func(store.Bucket, string, any)) (*ring[T], error) {
	var slots []slot[T]
	for _, record := range stored[bucket] {
		var s slot[T]
		if err := json.Unmarshal(record, &s); err != nil {
			return nil, err
		}
		slots = append(slots, s)
	}
	slices.SortFunc(slots, func(a, b slot[T]) int { return cmp.Compare(a.Number, b.Number) })
	r := &ring[T]{bucket: bucket, size: size, queue: queue}
	for _, s := range slots {
		r.items, r.next = append(r.items, s.Item), s.Number+1
	}
	return r, nil
}

// add returns the item that had to go, if the ring was full.
func (r *ring[T]) add(item T) (oldest T, full bool) {
	if full = len(r.items) >= r.size; full {
		oldest, r.items = r.items[0], r.items[1:]
	}
	r.items = append(r.items, item)
	r.queue(r.bucket, strconv.FormatUint(r.next%uint64(r.size), 10), slot[T]{r.next, item})
	r.next++
	return oldest, full
}
