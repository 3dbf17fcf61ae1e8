package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/review"
)

// ignoreFlag sets findings aside, in the same way for every command that reviews.
type ignoreFlag struct {
	Ignore []string `placeholder:"RULE[:ACTION]" help:"Leave out a rule's findings, or only those for one action."`
}

type fileFinding struct {
	File string `json:"file"`
	review.Finding
}

type checkReport struct {
	Findings []fileFinding `json:"findings"`
	Errors   int           `json:"errors"`
	Warnings int           `json:"warnings"`
	ignored  []string
}

func newReport(flag ignoreFlag) (*checkReport, error) {
	for _, ignored := range flag.Ignore {
		if rule, _, _ := strings.Cut(ignored, ":"); !slices.Contains(review.Waivable(), review.Rule(rule)) {
			return nil, fmt.Errorf("--ignore %s: the rules that can be ignored are %v", ignored, review.Waivable())
		}
	}
	return &checkReport{ignored: flag.Ignore}, nil
}

// review adds what is found in one manifest.
func (r *checkReport) review(file string, data []byte) {
	for _, finding := range review.File(data, os.LookupEnv) {
		if slices.Contains(r.ignored, string(finding.Rule)) || slices.Contains(r.ignored, string(finding.Rule)+":"+finding.Action) {
			continue
		}
		r.Findings = append(r.Findings, fileFinding{file, finding})
		if finding.Severity == review.Error {
			r.Errors++
		} else {
			r.Warnings++
		}
	}
}

// unsafe lists the errors on which apply stops, each as --ignore would name it.
func (r *checkReport) unsafe() (names []string) {
	for _, f := range r.Findings {
		if name := string(f.Rule) + ":" + f.Action; f.Unsafe() && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// printAny prints the findings, and nothing if there are none.
func (r *checkReport) printAny(out io.Writer) {
	if len(r.Findings) > 0 {
		fmt.Fprintln(out, r)
	}
}

// String gives a line a finding, in the form that editors and CI services link.
func (r *checkReport) String() string {
	if len(r.Findings) == 0 {
		return "No findings."
	}
	lines := make([]string, len(r.Findings))
	for i, f := range r.Findings {
		detail := f.Detail
		if f.Pointer != "" {
			detail = f.Pointer + ": " + detail
		}
		// A manifest may be a stranger's, and must not be able to steer the terminal.
		lines[i] = fmt.Sprintf("%s:%d: %s: %s [%s]", f.File, f.Line, f.Severity, manifest.Plain(detail, 1000), f.Rule)
	}
	return strings.Join(lines, "\n")
}
