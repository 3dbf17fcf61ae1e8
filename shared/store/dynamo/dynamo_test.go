package dynamo_test

import (
	"context"
	"crypto/rand"
	"errors"
	"path/filepath"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/tapgate-dev/tapgate/infra/standin/dynalite"
	"github.com/tapgate-dev/tapgate/shared/aws/awsclient"
	"github.com/tapgate-dev/tapgate/shared/store"
	"github.com/tapgate-dev/tapgate/shared/store/bolt"
	"github.com/tapgate-dev/tapgate/shared/store/dynamo"
	"github.com/tapgate-dev/tapgate/shared/store/storetest"
)

func newTable(t testing.TB, endpoint string) (*dynamodb.Client, string) {
	client, name := awsclient.DynamoDB(awsclient.Local(endpoint)), "test-"+rand.Text()
	if err := dynamo.CreateTable(t.Context(), client, name); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if _, err := client.DeleteTable(context.Background(), &dynamodb.DeleteTableInput{TableName: &name}); err != nil {
			t.Error(err)
		}
	})
	return client, name
}

func TestSuite(t *testing.T) {
	endpoint := dynalite.Start(t)
	storetest.Run(t, func(t *testing.T) store.Scanner { return dynamo.New(newTable(t, endpoint)) })
}

func TestCreatingATableAgainKeepsItsItems(t *testing.T) {
	client, name := newTable(t, dynalite.Start(t))
	s, key := dynamo.New(client, name), store.Key{Partition: "p", Sort: "a"}
	if _, err := s.Apply(t.Context(), key, store.Move{}); err != nil {
		t.Fatal(err)
	}
	if err := dynamo.CreateTable(t.Context(), client, name); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Get(t.Context(), key); err != nil {
		t.Error(err)
	}
}

func TestAMissingTableIsNotAMissingItem(t *testing.T) {
	s := dynamo.New(awsclient.DynamoDB(awsclient.Local(dynalite.Start(t))), "absent")
	if _, err := s.Get(t.Context(), store.Key{Partition: "p", Sort: "a"}); err == nil || errors.Is(err, store.ErrNotFound) {
		t.Errorf("got %v, want an outage", err)
	}
}

func TestBothStoresAnswerRandomMovesAlike(t *testing.T) {
	remote := dynamo.New(newTable(t, dynalite.Start(t)))
	local, err := bolt.Open(filepath.Join(t.TempDir(), "table"))
	if err != nil {
		t.Fatal(err)
	}
	defer local.Close()

	const text, number, list = store.Text("text"), store.Number("number"), store.List("list")
	word, small := rapid.SampledFrom([]string{"", "a", "b"}), rapid.Int64Range(-1, 2)
	clause := rapid.Custom(func(t *rapid.T) store.Clause {
		w, ws, n := word.Draw(t, "word"), rapid.SliceOfN(word, 0, 2).Draw(t, "words"), small.Draw(t, "number")
		return rapid.SampledFrom([]store.Clause{
			text.Is(ws...), text.IsNot(ws...), text.Absent(), text.Present(),
			number.Is(n), number.Below(n), number.Above(n), list.Contains(w + "x"), list.Lacks(w + "x"),
		}).Draw(t, "clause")
	})
	edit := rapid.Custom(func(t *rapid.T) store.Edit {
		w, n := word.Draw(t, "word"), small.Draw(t, "number")
		return rapid.SampledFrom([]store.Edit{
			text.To(w), number.To(n), number.Add(n), list.To(), list.To(w + "x"), list.Append(w + "x"), store.Local1Key.To(w),
		}).Draw(t, "edit")
	})
	rapid.Check(t, func(t *rapid.T) {
		key := store.Key{Partition: rand.Text(), Sort: "a"}
		for range 6 {
			move := store.Move{If: rapid.SliceOfN(clause, 0, 2).Draw(t, "guard"), Set: rapid.SliceOfN(edit, 0, 3).Draw(t, "change")}
			want, wantErr := remote.Apply(t.Context(), key, move)
			got, gotErr := local.Apply(t.Context(), key, move)
			for _, kind := range []error{nil, store.ErrGuard, store.ErrInvalid} {
				if errors.Is(wantErr, kind) != errors.Is(gotErr, kind) {
					t.Fatalf("dynamo: %v\nbolt: %v", wantErr, gotErr)
				}
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("-dynamo +bolt:\n%s", diff)
			}
		}
	})
}
