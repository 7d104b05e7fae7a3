package report

import (
	"encoding/xml"
	"fmt"
	"slices"
	"time"

	"respool/internal/cli/screen"
	"respool/internal/eval"
)

const junitTime = "2006-01-02T15:04:05"

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Skipped   int         `xml:"skipped,attr"`
	Timestamp string      `xml:"timestamp,attr"`
	Cases     []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit gives a suite for each target, with a test for each trial. The encoder escapes every text.
func (r Result) JUnit() []byte {
	reports := r.reportsByID()
	all := junitSuites{junitCounts: counts(r.Title, r.Trials)}
	for i, target := range r.Targets {
		trials := r.trialsOf(i)
		suite := junitSuite{junitCounts: counts(r.Title+" · "+target.Label(), trials), Timestamp: r.CreatedAt.UTC().Format(junitTime)}
		for _, t := range trials {
			test := junitCase{Name: caseName(r.Run, t), Class: suite.Name, Time: seconds(t.Metrics.DurationMs)}
			problem := &junitProblem{Message: screen.Line(t.Reason), Text: screen.Text(details(t, reports[t.ReportID]))}
			switch t.Verdict {
			case eval.Passed:
				test.Output = problem.Text
			case eval.Failed:
				test.Failure = problem
			case eval.Errored:
				test.Error = problem
			default:
				test.Skipped = &junitProblem{Message: "The run was cancelled."}
				suite.Skipped++
			}
			suite.Cases = append(suite.Cases, test)
		}
		all.Suites = append(all.Suites, suite)
	}
	return all.encode()
}

// Aborted is the JUnit XML of a command that came to no result: one test, with the error.
func Aborted(title string, err error) []byte {
	counted := counts(title, []eval.Trial{{Verdict: eval.Errored}})
	test := junitCase{Name: "The run", Class: counted.Name, Time: counted.Time, Error: &junitProblem{Message: screen.Line(err.Error())}}
	suite := junitSuite{junitCounts: counted, Timestamp: time.Now().UTC().Format(junitTime), Cases: []junitCase{test}}
	return junitSuites{junitCounts: counted, Suites: []junitSuite{suite}}.encode()
}

func (s junitSuites) encode() []byte {
	data, _ := xml.MarshalIndent(s, "", "  ") // strings and numbers always encode
	return slices.Concat([]byte(xml.Header), data, []byte("\n"))
}

func counts(name string, trials []eval.Trial) junitCounts {
	var ms int64
	for _, t := range trials {
		ms += t.Metrics.DurationMs
	}
	s := eval.Tally(trials)
	return junitCounts{Name: screen.Line(name), Tests: s.Total, Failures: s.Failed, Errors: s.Errored, Time: seconds(ms)}
}

func seconds(ms int64) string { return fmt.Sprintf("%.3f", float64(ms)/1000) }
