package mcp

import (
	"bytes"
	"errors"
	"io"
	"sync/atomic"
)

// maxMessageBytes is well over call.MaxResultBytes, because a result that is too large
// to keep must still be read to learn whether the tool failed.
const maxMessageBytes = 16 << 20

var errLongMessage = errors.New("the message is over 16 MB")

// messageReader buffers each message of a response body until it is whole, and replaces it with
// what receive returns. The SDK has no hook between reading a message and decoding it.
type messageReader struct {
	io.ReadCloser
	events     bool // server-sent events, and otherwise one JSON message
	receive    func(message []byte) (passed []byte)
	overflowed *atomic.Bool

	// held is the message so far, followed at lineStart by the line being read.
	held      []byte
	lineStart int
	out       bytes.Buffer
	err       error
}

func (r *messageReader) Read(p []byte) (int, error) {
	for r.out.Len() == 0 && r.err == nil && len(p) > 0 {
		var n int
		n, r.err = r.ReadCloser.Read(p)
		r.take(p[:n])
	}
	if r.out.Len() == 0 {
		return 0, r.err
	}
	return r.out.Read(p)
}

func (r *messageReader) take(read []byte) {
	for piece := range bytes.Lines(read) {
		if r.held = append(r.held, piece...); len(r.held) > maxMessageBytes {
			r.overflowed.Store(true)
			r.held, r.err = nil, errLongMessage
			return
		}
		if r.events && piece[len(piece)-1] == '\n' {
			r.endLine()
		}
	}
	switch {
	case errors.Is(r.err, io.EOF) && r.events:
		r.endLine()
		r.endEvent()
	case errors.Is(r.err, io.EOF):
		r.out.Write(r.receive(r.held))
	}
}

func (r *messageReader) endLine() {
	message, line := r.held[:r.lineStart], bytes.TrimRight(r.held[r.lineStart:], "\r\n")
	if data, ok := bytes.CutPrefix(line, []byte("data:")); ok {
		r.held = append(append(message, data...), '\n')
	} else if r.held = message; len(line) == 0 {
		r.endEvent()
	} else {
		r.out.Write(line)
		r.out.WriteByte('\n')
	}
	r.lineStart = len(r.held)
}

func (r *messageReader) endEvent() {
	if len(r.held) > 0 {
		for line := range bytes.Lines(r.receive(bytes.TrimRight(r.held, "\n"))) {
			r.out.WriteString("data:")
			r.out.Write(line)
		}
		r.out.WriteByte('\n')
	}
	r.out.WriteByte('\n')
	r.held = nil // not reused, because receive may have kept it
}
