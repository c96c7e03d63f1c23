package testkit

import (
	"flag"
	"os"
	"testing"
)

// Seeded is a TestMain for packages with property tests. It fixes their seed, so
// that every run tries the same cases; -rapid.seed=0 draws new ones.
func Seeded(m *testing.M) {
	if flag.Set("rapid.seed", "1278") != nil || flag.Set("rapid.nofailfile", "true") != nil {
		panic("the package does not use rapid")
	}
	os.Exit(m.Run())
}
