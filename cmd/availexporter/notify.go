package main

import (
	"fmt"
	"os"

	"github.com/alecthomas/kingpin/v2"

	"github.com/availexporter/availexporter/internal/command/notify"
	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/source/events"
)

func addNotify(app *kingpin.Application, cmds commands) {
	cmd := app.Command("notify", `Send an event to every address of every exporter named. Succeeds if any accepts it.

Example:

	availexporter notify deploy_started --workload=orders --ttl=15m --token-file=token`)
	run := &notify.Command{Fields: notify.Fields{}, Getenv: os.Getenv}
	cmd.Arg("type", fmt.Sprintf("One of %v.", events.Types)).StringVar(&run.Type)
	cmd.Flag("url", "An exporter. Repeat it for each replica or shard.").Envar("AVAILEXPORTER_URL").Default("http://localhost:10087").StringsVar(&run.Exporters)
	cmd.Flag("token-file", "File that holds the token. Without it, $AVAILEXPORTER_TOKEN is used.").Envar("AVAILEXPORTER_TOKEN_FILE").PlaceHolder("FILE").StringVar(&run.TokenFile)
	cmd.Flag("http.config.file", "File with Prometheus' basic_auth, tls_config or proxy settings.").PlaceHolder("FILE").StringVar(&run.HTTPConfigFile)
	cmd.Flag("timeout", "Give up after this long, retries included.").Default("2s").DurationVar(&run.Timeout)
	cmd.Flag("sample", "deploy_started: wait at most this long while the exporter needs more of the old version's requests. That takes 1s to 5s as a rule.").Default("1m").DurationVar(&run.Sample)
	cmd.Flag("systemd", "Run as a unit's hook: take the exit from the environment, and always exit 0.").BoolVar(&run.Systemd)
	cmd.Flag("unit", "With --systemd: take the workload, the budget and the outcome from this unit and its log, and let the exporter find the target.").PlaceHolder("NAME").StringVar(&run.Unit)

	text := func(flag, field, help string) {
		value := new(string)
		cmd.Flag(flag, help).Action(func(*kingpin.ParseContext) error { run.Fields[field] = *value; return nil }).StringVar(value)
	}
	number := func(flag, field, help string) {
		value := new(int)
		cmd.Flag(flag, help).PlaceHolder("N").Action(func(*kingpin.ParseContext) error { run.Fields[field] = *value; return nil }).IntVar(value)
	}
	text("workload", "workload", "The workload, as in its metrics.")
	text("namespace", "namespace", "Its namespace, if not default.")
	text("target", "target", "The instance, as in its metrics, for shutdown_* and availability_changed. Without it, maintenance_* is about the whole workload.")
	text("id", "id", "An event sent again with the same id changes nothing. Random by default.")
	text("time", "time", "When it happened, in RFC 3339 form. Now by default.")
	text("ttl", "ttl", "End by itself after this long. By default 30m for deploy_started, and 1h for maintenance_started.")
	text("deploy-version", "version", "deploy_started, deploy_finished: the version being deployed.")
	number("instances", "instances", "deploy_started: how many instances a canary means to replace. All by default.")
	text("started-by", "started_by", "deploy_started, deploy_finished: a name that tells this deploy from any other, such as a pipeline's run.")
	text("budget", "budget", "shutdown_started: the time until SIGKILL.")
	text("app-budget", "app_budget", "shutdown_started, shutdown_progress: the time until the application gives up on its work.")
	text("reason", "reason", "shutdown_started, availability_changed: why. shutdown_finished: oom.")
	text("phase", "phase", fmt.Sprintf("shutdown_progress: one of %v.", evidence.Phases))
	number("in-flight", "in_flight", "shutdown_progress, shutdown_finished: requests still being served.")
	text("held-by", "held_by", "shutdown_progress, shutdown_finished: the name of what is still stopping.")
	number("exit-code", "exit_code", "deploy_finished, shutdown_finished: the exit code; for a signal, 128 plus its number.")
	text("outcome", "outcome", fmt.Sprintf("shutdown_finished: one of %v.", evidence.Outcomes))
	text("state", "state", "availability_changed: ACCEPTING_TRAFFIC, REFUSING_TRAFFIC, CORRECT or BROKEN.")

	cmds[cmd.FullCommand()] = run.Run
}
