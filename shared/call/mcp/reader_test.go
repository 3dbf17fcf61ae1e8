package mcp

import (
	"bytes"
	"io"
	"slices"
	"sync/atomic"
	"testing"
	"testing/iotest"
)

func readEvents(t *testing.T, body io.Reader) (messages []string, passed []byte) {
	receive := func(message []byte) []byte {
		if len(message) > 0 {
			messages = append(messages, string(message))
		}
		return message
	}
	passed, err := io.ReadAll(&messageReader{ReadCloser: io.NopCloser(body), events: true, receive: receive, overflowed: new(atomic.Bool)})
	if err != nil {
		t.Fatal(err)
	}
	return messages, passed
}

func FuzzAStreamPassesOnTheSameMessagesHoweverItIsCut(f *testing.F) {
	f.Add([]byte(": hello\r\nid: 1\r\ndata: {\"a\":\r\nretry: 5\ndata: 1}\r\n\r\nid: 2\ndata:\n\ndata:2"))
	f.Add([]byte("data:\ndata:"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		whole, passed := readEvents(t, bytes.NewReader(stream))
		cut, _ := readEvents(t, iotest.OneByteReader(bytes.NewReader(stream)))
		again, _ := readEvents(t, bytes.NewReader(passed))
		if !slices.Equal(whole, cut) || !slices.Equal(whole, again) {
			t.Errorf("read %q whole and %q byte by byte, and passed on %q", whole, cut, again)
		}
	})
}
