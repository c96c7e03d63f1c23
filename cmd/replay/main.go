// Command replay plays a recording back onto the network, like a VCR.
package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"hotwash/internal/cli"
	"hotwash/internal/emitter"
	"hotwash/internal/position"
	"hotwash/internal/replay"
	"hotwash/timeline"
)

// addons are the features with a file of their own, which adds to this list.
// Each registers its flags, and returns what sets it up once they are parsed.
var addons []func(cmd *cobra.Command) replay.Setup

func main() { cli.Main(newCommand()) }

func newCommand() *cobra.Command {
	job := replay.Job{Speed: 1, Emit: &emitter.Flags{}}
	cmd := &cobra.Command{
		Use:   "replay FILE",
		Short: "Play a recording to DIS viewers, at any speed and in either direction",
		Long: `replay plays an archive or a capture file to unmodified DIS viewers. It rewrites
timestamps and velocities to suit the speed, sends all that stands after a seek,
and holds back the PDUs that would command live simulators.

` + replay.Help(),
		Example: `  replay trial.db
  replay trial.db --to 192.168.1.255:3000 --start 1:30 --speed 0.25
  replay trial.db --to 239.1.2.3:3000 --remap 1=9 --force opposing
  replay exercise.pcap --raw --speed max
  printf 'wait 5\nspeed -2\n' | replay trial.db`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			job.Path, job.Stdout, job.Stderr = args[0], cmd.OutOrStdout(), cmd.ErrOrStderr()
			if job.Path != "-" {
				job.Stdin = os.Stdin
			}
			return job.Run(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.Func("speed", "play at this `speed`: 0.01 to 1000 or max; negative is reverse (default 1)", func(text string) (err error) {
		job.Speed, err = timeline.ParseSpeed(text)
		return err
	})
	cli.RangeFlags(cmd, &job.Range)
	cli.SiteFlag(cmd, &job.Range.Sites)
	flags.BoolVar(&job.Loop, "loop", false, "repeat until stopped")
	flags.BoolVar(&job.Paused, "paused", false, "show the first position, and wait for a key or a command")
	flags.BoolVar(&job.Hold, "hold", false, "pause at the end instead of exiting")
	flags.Func("order", "play in this `order`: arrival, or sender for the PDUs' own timestamps (default arrival)", func(text string) error {
		if job.SenderOrder = text == "sender"; !job.SenderOrder && text != "arrival" {
			return errors.New("use arrival or sender")
		}
		return nil
	})
	flags.Func("event-lead", "make next and prev land this `long` before the event (default 0)", func(text string) (err error) {
		if job.EventLead, err = position.ParseOffset(text); err == nil && job.EventLead < 0 {
			return errors.New("use a time of 0 or more")
		}
		return err
	})
	job.Emit.Register(cmd, "to", "send to this unicast, broadcast or multicast `HOST:PORT` (repeatable; default 127.0.0.1:3000)")
	cli.TimeoutFlags(cmd, &job.Timeouts)
	for _, add := range addons {
		job.Setups = append(job.Setups, add(cmd))
	}
	cli.JSONFlag(cmd, &job.JSON)
	return cmd
}
