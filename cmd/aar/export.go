package main

import (
	"strings"

	"github.com/spf13/cobra"

	"hotwash/internal/cli"
	"hotwash/internal/export"
)

func init() { register(newExportCommand) }

func newExportCommand() *cobra.Command {
	var job export.Job
	cmd := &cobra.Command{
		Use:   "export FILE... --format FORMAT -o OUT",
		Short: "Write a recording in another program's format",
		Example: `  aar export trial.db --format pcap -o trial.pcap
  aar export trial.db --start 1:30 --end 2:00 --entity RED12 -o ambush.pcapng`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			job.Inputs, job.Stderr = args, cmd.ErrOrStderr()
			return job.Run(cmd.Context())
		},
	}
	cmd.Flags().StringVar(&job.Format, "format", "", "one of "+strings.Join(export.Formats(), ", ")+" (default: the output's extension)")
	cmd.Flags().StringVarP(&job.Output, "output", "o", "", "the `file` or folder to write; - is standard output")
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
	cli.ForceFlag(cmd, &job.Force)
	cli.SelectionFlags(cmd, &job.Selection)
	cmd.Flags().StringVar(&job.WAV.Split, "split", "", "for wav: write a folder with a file for each `channel|clip`")
	cmd.Flags().IntVar(&job.WAV.Rate, "rate", 0, "for wav: the sample rate in `Hz` (default: the highest of the voice)")
	cli.SoundFlags(cmd, &job.WAV.Choice)
	return cmd
}
