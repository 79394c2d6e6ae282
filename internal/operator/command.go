// Package operator is the manager command: settings, and the wiring of controllers, webhook, probes and leader election.
package operator

import (
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

// Command returns the manager command. It runs until its context ends or a signal arrives.
func Command() *cobra.Command {
	var c config
	cmd := &cobra.Command{
		Use:   "manager",
		Short: "Run the operator",
		Long: "Run the operator, in a Pod or from a kubeconfig.\n\n" +
			"A flag that is not given is read from the environment (--log-verbosity from LOG_VERBOSITY), and then\n" +
			"from the --config file. ECK's other flags are accepted and have no effect.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := c.load(cmd.Flags()); err != nil {
				return err
			}
			log := newLogger(cmd.ErrOrStderr(), c.verbosity)
			ctrllog.SetLogger(log)
			klog.SetLogger(log)
			log.Info("Starting Windlass", "version", cmd.Root().Version, "namespaces", c.namespaces)
			if inert := inertFlags(cmd.Flags()); len(inert) > 0 {
				log.Info("These settings have no effect", "settings", inert)
			}
			ctx, stop := signal.NotifyContext(logr.NewContext(cmd.Context(), log), os.Interrupt, syscall.SIGTERM)
			defer stop()
			paceCollector(ctx)
			return run(ctx, &c)
		},
	}
	c.bind(cmd.Flags())
	return cmd
}

func newLogger(out io.Writer, verbosity int) logr.Logger {
	level := slog.Level(-verbosity)
	if verbosity < 0 {
		level = min(level*slog.LevelWarn, slog.LevelError)
	}
	return logr.FromSlogHandler(slog.NewJSONHandler(out, &slog.HandlerOptions{Level: level}))
}
