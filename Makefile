# `make test` fetches what it needs into .tools. A suite whose peer cannot be had skips loudly, or fails under CI=true.

# One setting for every build but the race detector's, so that all share one cache.
export CGO_ENABLED = 0

TOOLS    := .tools
SERVICES := $(patsubst testdata/services/%/build,$(TOOLS)/services/%.built,$(wildcard testdata/services/*/build))
GOTEST   := $(TOOLS)/bin/gotestsum --format=pkgname -- -count=1 -timeout=20m -p=3 -parallel=8
# The replay runs one step at a time, so the race detector would find little there for four times the CPU.
REPLAY   := /internal/replay

.PHONY: build test tools lint generate bench release

build:
	go build ./cmd/availexporter

test: tools
	@mkdir -p dist
	@GOBIN=$(CURDIR)/dist/test go install ./cmd/availexporter
	CGO_ENABLED=1 $(GOTEST) -race $$(go list ./... | grep -v $(REPLAY))
	$(GOTEST) .$(REPLAY)

tools: $(TOOLS)/bin/promtool $(SERVICES)
	@tools/fetch-peers $(TOOLS)

lint:
	@tools/fetch-peers $(TOOLS)
	go vet ./...
	PATH="$(CURDIR)/$(TOOLS)/bin:$$PATH" golangci-lint run

# Tests compare each generated file with its source, and rewrite it under UPDATE=1.
generate: tools
	UPDATE=1 go test ./... -run 'Generated|Golden'

bench: tools
	go run ./bench

release:
	deploy/release

# The tag leaves out the cloud providers' discovery, which is most of the build.
$(TOOLS)/bin/promtool: tools/go.mod
	go build -C tools -tags remove_all_sd -o $(CURDIR)/$(TOOLS)/bin/ github.com/prometheus/prometheus/cmd/promtool github.com/prometheus/prometheus/cmd/prometheus gotest.tools/gotestsum
	@touch $@

.SECONDEXPANSION:
$(TOOLS)/services/%.built: $$(shell find testdata/services/$$* -type f)
	@mkdir -p $(@D)
	@testdata/services/$*/build $(CURDIR)/$(@D) && touch $@ || { echo "PEER MISSING: could not build the $* service" >&2; test "$$CI" != true; }
