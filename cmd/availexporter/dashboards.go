package main

import (
	"context"
	"log/slog"

	"github.com/alecthomas/kingpin/v2"

	"github.com/availexporter/availexporter/dashboards"
)

const dashboardsHelp = `Generate the Grafana dashboards, with the selector and cluster label of the alerts: settings.

Example:

	availexporter dashboards --config.file=availexporter.yml --output.dir=grafana`

func addDashboards(app *kingpin.Application, cmds commands) {
	cmd := app.Command("dashboards", dashboardsHelp)
	configFile := cmd.Flag("config.file", "Configuration to take alerts: from. Without it, the defaults apply.").PlaceHolder("FILE").String()
	dir := cmd.Flag("output.dir", "The folder to write the JSON files into.").Default("dashboards").String()

	cmds[cmd.FullCommand()] = func(_ context.Context, log *slog.Logger) error {
		settings, err := alertSettings(*configFile)
		if err != nil {
			return err
		}
		files, err := dashboards.Generate(settings)
		if err != nil {
			return err
		}
		return writeFiles(log, *dir, files)
	}
}
