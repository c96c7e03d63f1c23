package main

import (
	"os"
	"runtime/debug"
	"syscall"
)

// forgetPeakMemory lowers this program's own peak to its present size, because
// Linux starts a child's peak at its parent's.
func forgetPeakMemory() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // failing only overstates a child's peak
}

func peakMiB(state *os.ProcessState) float64 {
	return float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}
