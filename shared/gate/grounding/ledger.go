package grounding

import (
	"slices"

	"github.com/tapgate-dev/tapgate/shared/text/decimal"
)

// A fact is one thing that a result can vouch for: a number, a number with its
// unit or month, or a spelling.
type fact struct {
	number      decimal.Number
	unitOrMonth string
	spelling    string
}

// ledger tracks which of a sentence's numbers are still to be vouched for. It
// keeps only the facts that the sentence needs, so a result of any size is read
// in constant space, and no further than the last number wanted.
type ledger struct {
	open  []mention
	found map[fact]bool // every fact that would help, and whether it has been seen
}

// add notes a number in the sentence. It returns true, to keep a scan going.
func (l *ledger) add(m mention) bool {
	if l.found == nil {
		l.found = map[fact]bool{}
	}
	m.values = slices.Clone(m.values)
	l.open = append(l.open, m)
	l.found[fact{spelling: m.spelling}] = false
	for _, value := range m.values {
		l.found[fact{number: value}] = false
		l.found[fact{number: value, unitOrMonth: m.unitOrMonth}] = false
	}
	return true
}

// vouch notes a number in a result's text, and reports whether to read on.
func (l *ledger) vouch(m mention) bool {
	if m.isKey {
		return true
	}
	l.see(fact{spelling: m.spelling})
	for _, part := range timestampParts(m.spelling) {
		l.see(fact{spelling: part})
	}
	if len(m.values) == 1 {
		if m.isAmount {
			l.vouchNumber(m.values[0])
		}
		if m.unitOrMonth != "" {
			l.see(fact{number: m.values[0], unitOrMonth: m.unitOrMonth})
		}
	}
	return !l.settled()
}

// vouchNumber lets -5 vouch for "Refunded 5". It does not work the other way.
func (l *ledger) vouchNumber(n decimal.Number) {
	l.see(fact{number: n})
	if size := n.Abs(); size != n {
		l.see(fact{number: size})
	}
}

func (l *ledger) see(f fact) {
	if seen, wanted := l.found[f]; wanted && !seen {
		l.found[f] = true
		l.open = slices.DeleteFunc(l.open, l.covers)
	}
}

func (l *ledger) covers(m mention) bool {
	for _, value := range m.values {
		if !l.found[fact{number: value}] && !l.found[fact{number: value, unitOrMonth: m.unitOrMonth}] {
			return l.found[fact{spelling: m.spelling}]
		}
	}
	return len(m.values) > 0 || l.found[fact{spelling: m.spelling}]
}

func (l *ledger) settled() bool { return len(l.open) == 0 }
