package dynamo_test

import (
	"fmt"
	"syscall"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/tapgate-dev/tapgate/infra/standin/dynalite"
	"github.com/tapgate-dev/tapgate/shared/aws/awsclient"
	"github.com/tapgate-dev/tapgate/shared/store"
	"github.com/tapgate-dev/tapgate/shared/store/dynamo"
)

// compare times a call to dynalite through Tapgate's client and through the
// SDK's default. Its cpu-ns/op is this process's alone, system calls included.
func compare(b *testing.B, items int, call func(*dynamo.Store) error) {
	endpoint := dynalite.Start(b)
	tapgate, table := newTable(b, endpoint)
	for i := range items {
		if _, err := dynamo.New(tapgate, table).Apply(b.Context(), store.Key{Partition: "p", Sort: fmt.Sprint(i)}, typical()); err != nil {
			b.Fatal(err)
		}
	}
	plain := dynamodb.New(dynamodb.Options{Region: awsclient.LocalRegion, BaseEndpoint: &endpoint, Credentials: tapgate.Options().Credentials})
	for name, client := range map[string]*dynamodb.Client{"tapgate": tapgate, "default": plain} {
		b.Run(name, func(b *testing.B) {
			s, before := dynamo.New(client, table), cpuNanoseconds(b)
			b.ReportAllocs()
			for b.Loop() {
				if err := call(s); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(cpuNanoseconds(b)-before)/float64(b.N), "cpu-ns/op")
		})
	}
}

func cpuNanoseconds(b *testing.B) int64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return usage.Utime.Nano() + usage.Stime.Nano()
}

// typical writes about what an invocation holds.
func typical() store.Move {
	move := store.Move{
		If:  store.Guard{store.Text("claim").Absent()},
		Set: store.Change{store.Local1Key.To("c#"), store.List("history").To("1793268600000 proposed agent")},
	}
	for i := range 12 {
		move.Set = append(move.Set, store.Text(fmt.Sprint("text", i)).To(`{"product":"Oat Milk 1L","quantity":1}`))
	}
	for i := range 6 {
		move.Set = append(move.Set, store.Number(fmt.Sprint("time", i)).To(1793268600000))
	}
	return move
}

func BenchmarkApply(b *testing.B) {
	move := typical()
	compare(b, 0, func(s *dynamo.Store) error {
		_, err := s.Apply(b.Context(), store.Key{Partition: "p", Sort: "a"}, move)
		return err
	})
}

func BenchmarkQuery(b *testing.B) {
	for _, items := range []int{1, 50} {
		b.Run(fmt.Sprint(items), func(b *testing.B) {
			compare(b, items, func(s *dynamo.Store) error {
				_, err := s.Query(b.Context(), store.Query{Index: store.Local1, Partition: "p", From: "c", To: "d", Limit: 50})
				return err
			})
		})
	}
}
