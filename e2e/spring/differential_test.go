package spring_test

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/availexporter/availexporter/internal/testkit/testenv"
)

// shopCase is one way to run testdata/services/shop.
type shopCase struct {
	boot, java string
	args       []string
	// mailMillis is how long an @Async task goes on into the stop.
	mailMillis string
	// done and lost are lines that the application must and must not log, and finished is the starter's last word.
	done, lost, finished string
}

func TestTheStarterChangesNothing(t *testing.T) {
	t.Parallel()
	const (
		clean, archived, sent = `"outcome":"clean"`, "Archived the orders", "Sent mail"
		awaitTasks            = "--spring.task.execution.shutdown.await-termination=true"
		awaitLong             = "--spring.task.execution.shutdown.await-termination-period=2m"
	)
	for name, c := range map[string]shopCase{
		"3.0": {boot: "3.0", args: []string{awaitTasks, awaitLong}, mailMillis: "0", done: archived, finished: clean},
		"3.3": {boot: "3.3", args: []string{"--logging.level.root=warn", "--logging.level.shop=info"}, mailMillis: "0", done: archived, finished: clean},
		"3.5 with an Error in the starter": {
			boot: "3.5", args: []string{"--shop.error-in-starter=true"}, mailMillis: "0", done: archived, finished: `"outcome":"exited"`,
		},
		"4.2 with a destroy method that throws": {
			boot: "4.2", args: []string{"--shop.flush-fails=true"}, mailMillis: "0", done: sent, lost: archived,
			finished: `"outcome":"exited","in_flight":0,"held_by":"orderCache"`,
		},
		"4.2 with a task killed on a virtual thread": {
			boot: "4.2", java: "java21", args: []string{"--spring.threads.virtual.enabled=true"}, mailMillis: "600000", done: archived, lost: sent,
			finished: `"outcome":"exited","in_flight":0,"held_by":"applicationTaskExecutor"`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			plain := c.run(t)
			assert.Contains(t, plain.responses["/cart?item=jam"], `["tea","jam"]`)
			assert.Contains(t, plain.responses["/checkout"], "paid")
			assert.Regexp(t, `tea.*jam`, strings.Join(plain.session, "\n"))
			assert.Contains(t, strings.Join(plain.log, "\n"), c.done)
			if c.lost != "" {
				assert.NotContains(t, strings.Join(plain.log, "\n"), c.lost)
			}
			assert.Contains(t, strings.Join(plain.stop, "\n"), "Closed the ledger")

			with := c.run(t, testenv.Fixture(t, "starter.jar"))
			assert.Contains(t, with.starter, c.finished)
			assert.Contains(t, with.timing, "redis;status=UP")
			assert.Equal(t, plain.responses, with.responses, "responses")
			assert.Equal(t, plain.session, with.session, "the session")
			assert.Equal(t, plain.insides, with.insides, "beans and threads")
			assert.Equal(t, plain.stop, with.stop, "the order of the stop")
			assert.Equal(t, plain.log, with.log, "the log")
			assert.Equal(t, plain.exitCode, with.exitCode, "the exit code")
		})
	}
}

// shopLife is all that one run showed. Only starter and timing may differ.
type shopLife struct {
	responses map[string]string
	insides   map[string][]string
	// stop is what the shutdown hook logged, in order. The other threads race, also to call back, so log is sorted.
	session, stop, log []string
	exitCode           int
	starter, timing    string
}

func (c shopCase) run(t *testing.T, jars ...string) shopLife {
	t.Helper()
	app, redis, address := testenv.Fixture(t, "shop-"+c.boot), testenv.StartRedis(t), testenv.FreeAddress(t)
	classPath := append([]string{filepath.Join(app, "classes"), filepath.Join(app, "dependency", "*")}, jars...)
	shop := testenv.Spring{Process: testenv.Start(t, exec.Command(testenv.Tool(t, cmp.Or(c.java, "java")), append([]string{
		"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xms64m", "-Xmx192m", "-Djava.util.logging.manager=shop.LastingLogManager",
		"-cp", strings.Join(classPath, string(os.PathListSeparator)), "shop.Application",
		"--server.port=" + port(address), "--spring.data.redis.port=" + redis.Port,
	}, c.args...)...))}
	shop.AwaitOutput(t, "Open for business")

	life := shopLife{responses: map[string]string{}, insides: map[string][]string{}}
	visitor := newVisitor(t, address)
	for _, path := range []string{
		"/cart?item=tea", "/cart?item=jam", "/account", "/types", "/later", "/refused", "/missing",
		"/actuator", "/actuator/health", "/actuator/health/readiness", "/actuator/health/redis",
	} {
		life.responses[path] = visitor.get(path, "X-Forwarded-For", "192.0.2.1")
	}
	life.responses["logged in"] = visitor.get("/account", "Authorization", "Basic YWxpY2U6Zml4dHVyZS1wYXNzd29yZA==")
	timing := regexp.MustCompile(`Server-Timing: .*\n`)
	life.responses["health, through a proxy that adds no header"] = visitor.get("/actuator/health", "Availexporter-Machine", "127.0.0.1")
	direct := visitor.get("/actuator/health", "Availexporter-Machine", testenv.BootID(t))
	life.timing, life.responses["health, asked directly"] = timing.FindString(direct), timing.ReplaceAllString(direct, "")
	life.session = sessions(t, redis)
	for _, part := range []string{"beans", "disposable", "threads"} {
		life.insides[part] = slices.DeleteFunc(lines(get("http://"+address+"/insides/"+part)), isTheStarters)
		require.NotEmpty(t, life.insides[part][0], part)
	}

	// A broken session must not keep these from starting.
	checkout, stranger := make(chan string, 1), newVisitor(t, address)
	life.responses["/mail"] = stranger.get("/mail?ms=" + c.mailMillis)
	go func() { checkout <- stranger.get("/checkout") }()
	shop.AwaitOutput(t, "Checking out")
	shop.AwaitOutput(t, "Sending mail")
	shop.Signal(syscall.SIGTERM)
	life.responses["/checkout"], life.exitCode = <-checkout, shop.Wait(t)
	life.readLog(shop.Output())
	return life
}

func (l *shopLife) readLog(output string) {
	for _, line := range strings.Split(output, "\n") {
		thread, message, isRecord := strings.Cut(line, "|")
		if isTheStarters(line) {
			l.starter += line + "\n"
		} else if isRecord {
			l.log = append(l.log, steady(message))
			if thread == "SpringApplicationShutdownHook" && !strings.HasSuffix(message, "completed its stop procedure") {
				l.stop = append(l.stop, steady(message))
			}
		}
	}
	slices.Sort(l.log)
}

func isTheStarters(line string) bool {
	return strings.HasPrefix(line, "availexporter") || strings.HasPrefix(line, "io.github.availexporter.") ||
		strings.Contains(line, "|availexporter|") || strings.Contains(line, "'availexporter")
}

var varyingInResponses = regexp.MustCompile(`SESSION=\w+|127\.0\.0\.1:\d+|"timestamp":"[^"]+"`)

// varying matches addresses in memory, and numbers such as times and ports.
var varying = regexp.MustCompile(`(@|#|0x)[0-9a-f]+\b|\d[\d.]*`)

func steady(text string) string { return varying.ReplaceAllString(text, "#") }

func lines(text string) []string { return strings.Split(steady(text), "\n") }

func sessions(t *testing.T, redis testenv.Redis) (fields []string) {
	t.Helper()
	for _, key := range redis.Do(t, "keys", "*") {
		for pair := range slices.Chunk(redis.Do(t, "hgetall", key), 2) {
			fields = append(fields, steady(strings.Join(pair, "=")))
		}
	}
	slices.Sort(fields)
	return fields
}

// visitor keeps its cookies.
type visitor struct {
	client http.Client
	url    string
}

func newVisitor(t *testing.T, address string) *visitor {
	t.Helper()
	v := &visitor{client: client, url: "http://" + address}
	var err error
	v.client.Jar, err = cookiejar.New(nil)
	require.NoError(t, err)
	return v
}

// get returns the whole response, or the error. The header is a name and a value.
func (v *visitor) get(path string, header ...string) string {
	request, err := http.NewRequest(http.MethodGet, v.url+path, http.NoBody)
	if err != nil {
		return err.Error()
	}
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := v.client.Do(request)
	if err != nil {
		return err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	var text strings.Builder
	response.Header.Del("Date")
	_ = response.Header.Write(&text)
	body, _ := io.ReadAll(response.Body)
	// Actuator lists its links in the order of reflection, which differs between any two runs.
	if index := map[string]any{}; path == "/actuator" && json.Unmarshal(body, &index) == nil {
		body, _ = json.Marshal(index)
	}
	text.Write(body)
	return response.Status + "\n" + varyingInResponses.ReplaceAllString(text.String(), "#")
}
