package timeline

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Speed is recorded time per unit of real time. A negative speed is reverse.
type Speed float64

// The size of a speed lies from Slowest to Fastest, or is Max.
const (
	Slowest Speed = 0.01
	Fastest Speed = 1000
	// Max and -Max play with no waiting, as fast as the followers allow.
	Max Speed = 1e9
)

const validSpeeds = "use 0.01 to 1000, the same negative for reverse, or max"

// ParseSpeed reads a speed such as "2", "0.25", "1/8", "-2x", "max" or "-max".
func ParseSpeed(text string) (Speed, error) {
	number := strings.ToLower(strings.TrimSpace(text))
	switch number {
	case "max", "+max":
		return Max, nil
	case "-max":
		return -Max, nil
	}
	above, below, fraction := strings.Cut(strings.TrimSuffix(number, "x"), "/")
	value, err := strconv.ParseFloat(above, 64)
	if fraction && err == nil {
		var divisor float64
		divisor, err = strconv.ParseFloat(below, 64)
		value /= divisor
	}
	if err != nil {
		return 0, fmt.Errorf("%q is not a speed: %s", text, validSpeeds)
	}
	if s := Speed(value); s.check() == nil && !s.IsMax() {
		return s, nil
	}
	return 0, fmt.Errorf("speed %s is out of range: %s", number, validSpeeds)
}

// IsMax reports whether s is Max in either direction.
func (s Speed) IsMax() bool { return s.size() == Max }

// String returns s as ParseSpeed reads it.
func (s Speed) String() string {
	switch s {
	case Max:
		return "max"
	case -Max:
		return "-max"
	}
	return strconv.FormatFloat(float64(s), 'g', 4, 64)
}

func (s Speed) size() Speed { return Speed(math.Abs(float64(s))) }

func (s Speed) check() error {
	if s.IsMax() || s.size() >= Slowest && s.size() <= Fastest {
		return nil
	}
	return fmt.Errorf("speed %v is out of range: %s", s, validSpeeds)
}
