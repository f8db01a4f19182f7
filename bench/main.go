// Bench times toolbelt beside other Go stacks in one run, and prints the ratios
// as Markdown tables. README.md has the method.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"
)

var (
	rounds  = flag.Int("rounds", 11, "samples of each contender")
	sample  = flag.Duration("sample", 40*time.Millisecond, "length of one sample")
	best    = flag.Bool("best", false, "report the fastest sample, not the median, for a busy machine")
	only    = flag.String("only", "", "run only the rows whose name holds this text")
	profile = flag.String("cpuprofile", "", "write a CPU profile to this file")
)

var sections = []struct {
	name string
	run  func()
}{
	{"calls", printCalls},
	{"shapes", printShapes},
	{"dynamic", printDynamic},
	{"interfaces", printInterfaces},
	{"policies", printPolicies},
	{"growth", printGrowth},
}

func main() {
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: bench [flags] [calls|shapes|dynamic|interfaces|policies|growth]...")
		flag.PrintDefaults()
	}
	flag.Parse()
	if *profile != "" {
		check(pprof.StartCPUProfile(must(os.Create(*profile))))
		defer pprof.StopCPUProfile()
	}
	fmt.Printf("%s %s/%s, %d cores\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	for _, s := range sections {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), s.name) {
			s.run()
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
