// Package blobtest is the one suite that every file store must pass.
package blobtest

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/tapgate-dev/tapgate/shared/blob"
)

// Run runs the suite. Open returns an empty store whose URLs are being served,
// once for each test.
func Run(t *testing.T, open func(*testing.T) blob.Store) {
	for _, test := range append(storeTests, urlTests...) {
		t.Run(test.name, func(t *testing.T) { test.run(files{t, open(t)}) })
	}
}

type test struct {
	name string
	run  func(files)
}

// files is a store with the test's helpers.
type files struct {
	*testing.T
	store blob.Store
}

const key = "passing/owner/a"

// streamed is too large for a store to hold in memory.
const streamed = 5 << 20

func (f files) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f files) wantError(what string, got, want error) {
	f.Helper()
	if !errors.Is(got, want) {
		f.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (f files) put(key, content string) {
	f.Helper()
	// Hiding Seek makes it a stream, as a download is.
	f.must(f.store.Put(f.Context(), key, iotest.DataErrReader(strings.NewReader(content)), int64(len(content))))
}

func (f files) read(key string) string {
	f.Helper()
	body, err := f.store.Open(f.Context(), key)
	f.must(err)
	content, err := io.ReadAll(body)
	f.must(errors.Join(err, body.Close()))
	return string(content)
}

func (f files) wantContent(key, want string) {
	f.Helper()
	size, err := f.store.Size(f.Context(), key)
	f.must(err)
	if got := f.read(key); got != want || size != int64(len(want)) {
		f.Errorf("%s holds %.20q, of size %d; want %.20q, of size %d", key, got, size, want, len(want))
	}
}

func (f files) wantAbsent(key string) {
	f.Helper()
	_, err := f.store.Open(f.Context(), key)
	f.wantError("Open "+key, err, blob.ErrNotFound)
	_, err = f.store.Size(f.Context(), key)
	f.wantError("Size "+key, err, blob.ErrNotFound)
}

var storeTests = []test{
	{"WhatIsPutComesBackAndNeverChanges", func(f files) {
		for i, content := range []string{"", "a\x00\xff\r\n", strings.Repeat("x", streamed)} {
			key := fmt.Sprint(key, i)
			f.wantAbsent(key)
			f.put(key, content)
			f.put(key, content+"more")
			f.wantContent(key, content)
		}
	}},
	{"AKeyMayAlsoBeAPrefix", func(f files) {
		f.put(key+"/small", "inner")
		f.wantAbsent(key)
		f.put(key, "outer")
		f.wantContent(key, "outer")
		f.wantContent(key+"/small", "inner")
	}},
	{"RacingPutsLeaveOneWholeBlob", func(f files) {
		var writers sync.WaitGroup
		for _, letter := range "abcdefgh" {
			writers.Go(func() {
				f.wantError("Put", f.store.Put(f.Context(), key, strings.NewReader(strings.Repeat(string(letter), 100_000)), 100_000), nil)
			})
		}
		writers.Wait()
		f.wantContent(key, strings.Repeat(f.read(key)[:1], 100_000))
	}},
	{"ABodyOfAnotherSizeStoresNothing", func(f files) {
		for _, size := range []int{10, streamed} {
			body := strings.Repeat("x", size)
			for _, stated := range []int{-1, 0, size - 1, size + 1} {
				f.wantError(fmt.Sprint(size, " as ", stated), f.store.Put(f.Context(), key, strings.NewReader(body), int64(stated)), blob.ErrSize)
			}
			cut := errors.New("cut")
			f.wantError("a broken body", f.store.Put(f.Context(), key, io.MultiReader(strings.NewReader(body), iotest.ErrReader(cut)), int64(size+1)), cut)
			f.wantAbsent(key)
		}
	}},
	{"ACopyOutlivesItsSourceAndNeverChanges", func(f files) {
		const saved = "saved/owner/a"
		f.wantError("no source", f.store.Copy(f.Context(), key, saved), blob.ErrNotFound)
		f.put(key, "first")
		f.put(key+"2", "second")
		f.must(f.store.Copy(f.Context(), key, saved))
		f.must(f.store.Copy(f.Context(), key+"2", saved))
		f.must(f.store.DeletePrefix(f.Context(), "passing/owner/"))
		f.wantContent(saved, "first")
	}},
	{"DeletePrefixSparesLongerNames", func(f files) {
		for _, prefix := range []string{"passing/owner", "passing/owner/"} {
			for _, key := range []string{key, key + "/deep/er", "passing/owner2/a"} {
				f.put(key, "x")
			}
			f.must(f.store.DeletePrefix(f.Context(), prefix))
			f.must(f.store.DeletePrefix(f.Context(), prefix))
			f.wantAbsent(key)
			f.wantAbsent(key + "/deep/er")
			f.wantContent("passing/owner2/a", "x")
		}
	}},
	{"MalformedKeysAreRefused", func(f files) {
		f.put(key, "x")
		ctx := f.Context()
		for _, bad := range []string{"", "/", "/a", "a//b", "passing/../a", "a.b", "a b", "a?b", `a\b`, "é", strings.Repeat("a", 251), strings.Repeat("a/", 512) + "a"} {
			_, openErr := f.store.Open(ctx, bad)
			_, sizeErr := f.store.Size(ctx, bad)
			_, uploadErr := f.store.UploadRequest(ctx, bad, 1, time.Hour)
			_, downloadErr := f.store.DownloadURL(ctx, bad, "a", "", time.Hour)
			for i, err := range []error{
				openErr, sizeErr, uploadErr, downloadErr, f.store.Put(ctx, bad, strings.NewReader("x"), 1),
				f.store.Copy(ctx, key, bad), f.store.Copy(ctx, bad, key), f.store.DeletePrefix(ctx, bad),
			} {
				f.wantError(fmt.Sprintf("call %d on %.20q", i, bad), err, blob.ErrKey)
			}
		}
		f.wantContent(key, "x")
	}},
}

// BenchmarkStreaming passes 100 MB in and out. Its bytes per operation show
// how little of that is ever in memory.
func BenchmarkStreaming(b *testing.B, store blob.Store) {
	const size = 100 << 20
	b.SetBytes(size)
	b.ReportAllocs()
	for b.Loop() {
		if err := store.Put(b.Context(), key, io.LimitReader(endless{}, size), size); err != nil {
			b.Fatal(err)
		}
		body, err := store.Open(b.Context(), key)
		if err != nil {
			b.Fatal(err)
		}
		read, err := io.Copy(io.Discard, body)
		if err := errors.Join(err, body.Close(), store.DeletePrefix(b.Context(), blob.Expiring)); err != nil || read != size {
			b.Fatalf("read %d bytes: %v", read, err)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }
