package main

import (
	"errors"
	"strconv"
	"strings"
)

// size is a flag for a number of bytes. MB is a million, and M or MiB is 2^20.
type size int64

var sizeUnits = map[string]float64{
	"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12,
	"k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
}

func (s *size) Set(text string) error {
	text = strings.ToLower(text)
	number := strings.TrimRight(text, "kmgtib")
	n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	n *= sizeUnits[text[len(number):]]
	if inRange := n >= 1 && n < 1<<62; err != nil || !inRange {
		return errors.New("want a size above 0, such as 500MB or 2GiB")
	}
	*s = size(n)
	return nil
}

func (s *size) String() string { return strconv.FormatInt(int64(*s), 10) }
func (s *size) Type() string   { return "size" }
