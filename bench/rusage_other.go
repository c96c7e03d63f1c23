//go:build !linux

package main

import "os"

func forgetPeakMemory() {}

func peakMiB(*os.ProcessState) float64 { return 0 }
