LINTER := bin/golangci-lint-v2.12.2
SUDO   := $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: build demo dist test footage check fuzz race lint generate soak capacity traffic reproduce scoreboard setup setup-all
.PHONY: instructions trixie noble image systemd arm64 home-assistant manifests

# The tests, the scoreboard and the package take the network's files from this folder, if there is one.
export ODDCAM_NETWORK ?= $(realpath ../shared/network)

build: setup
	go build -o bin/oddcam ./cmd/oddcam

demo: build
	bin/oddcam demo

PACKAGING := dpkg-dev help2man
dist: PACKAGES += $(PACKAGING)
dist: setup
	configs/debian/build

# The tests make their clips with the ffmpeg command, and use the page in Chromium.
# Many wait on servers and on live video, so it takes eight at a time to fill two cores.
# Ubuntu has Chromium only as a snap.
CHROMIUM := $(if $(shell grep -sx ID=ubuntu /etc/os-release),,chromium-headless-shell)
TESTING := ffmpeg gstreamer1.0-plugins-base $(CHROMIUM) mosquitto caddy jq $(if $(shell command -v npm),,npm)
test: PACKAGES += $(TESTING)
test: setup bin/nats bin/node_modules $(if $(shell command -v micromamba),bin/ntfy)
	PATH="$(CURDIR)/bin:$$PATH" ODDCAM_DATA= go test -timeout 30m -parallel 8 ./... $(RELEASED_EXAMPLES)
RELEASED_EXAMPLES := $(wildcard ./*/testdata/release ./model/*/testdata/release ./stream/*/testdata/release)

# ODDCAM_DATA names the folder of real video.
DATA = $(abspath $(or $(ODDCAM_DATA),../shared/data))
footage: PACKAGES += ffmpeg $(CHROMIUM)
footage: setup
	ODDCAM_DATA=$(DATA) go test -timeout 30m -run Footage ./cmd/oddcam

bin/node_modules: docs/examples/package.json | setup
	install -D -m 644 $< bin/package.json
	npm install --prefix bin --no-audit --no-fund --no-package-lock
	touch $@

# Debian has neither of these. The tests that need one are skipped without it.
bin/nats:
	GOBIN=$(CURDIR)/bin go install github.com/nats-io/natscli/nats@v0.5.0
bin/ntfy:
	micromamba create -y -q -p $(CURDIR)/bin/conda -c conda-forge ntfy
	ln -s conda/bin/ntfy $@

# The other ways in which the code must build and pass. In stream's tests the race detector
# leaves out the arithmetic beneath package detect, which it would slow tenfold.
ARITHMETIC := $(foreach p,core/ model/r model/internal/ model/detect/internal/,-gcflags=github.com/oddcam/oddcam/$(p)...=-race=false)
CHECKING := ffmpeg nats-server qemu-user
check: PACKAGES += $(CHECKING)
check: setup
	go test -race $(ARITHMETIC) -tags noopencv -p 4 -parallel 8 ./stream/...
	CGO_ENABLED=0 go build ./stream/subscribe
	ODDCAM_NATS_SERVER=/usr/sbin/nats-server go test -run 'WatchResumes|OnlyReferences' ./cmd/oddcam
	go test -race -run 'LearnsAsItWatches|TrustIsLearned' ./model/detect
	go test -tags purego -short ./core/... ./graph/... ./model/...
	CGO_ENABLED=0 GOARCH=arm64 go build ./core/... ./graph/... ./model/...
	CGO_ENABLED=0 GOARCH=arm64 go vet ./core/simd
	CGO_ENABLED=0 GOARCH=arm64 go test -exec qemu-aarch64 ./core/simd

fuzz:
	go test -run '^$$' -fuzz FuzzReadModel -fuzztime 30s -fuzzminimizetime 0s ./model/detect
	go test -run '^$$' -fuzz FuzzLabels -fuzztime 30s ./cmd/internal/eval

# This compiles OpenCV's bindings again, which is too slow for check.
race: PACKAGES += ffmpeg
race: setup
	go test -race -short -timeout 30m ./...

lint: PACKAGES += $(if $(shell command -v npx),,npm)
lint: setup $(LINTER)
	go vet ./...
	$(LINTER) run
	cd core/simd/_gen && go vet .
	npx --yes @biomejs/biome@2.6.11 lint --error-on-warnings --skip=style/noDescendingSpecificity stream/internal/web/page
	npx --yes --package typescript@7.1.2 tsc --project stream/internal/web/jsconfig.json

$(LINTER):
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(lastword $(subst -, ,$@))
	mv bin/golangci-lint $@

generate:
	cd core/simd/_gen && go run . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg simd

soak: PACKAGES += ffmpeg
soak: setup
	ODDCAM_DATA=$(DATA) ODDCAM_SOAK=1 go test -timeout 2h -p 1 -v \
		-run 'Soak|AYear|NoEventOrGap|WhicheverFile|AcrossKills|ThousandsOfEvents' ./model/detect ./cmd/oddcam ./stream/service

capacity: PACKAGES += ffmpeg
capacity: setup
	ODDCAM_DATA=$(DATA) ODDCAM_CAPACITY=1 go test -timeout 1h -v -run Capacity ./cmd/oddcam

traffic: setup
	ODDCAM_TRAFFIC=1 go test -timeout 1h -v -run CoordinationTraffic ./stream/internal/nats/fleet

# EXPERIMENTS may name some of them.
reproduce: PACKAGES += python3-sklearn
reproduce: setup
	go run ./cmd/reproduce $(DATA) bin/plots $(EXPERIMENTS)

# ROWS may name some of the table's, after -v for their events or --quick to leave out the costly ones.
# It fails if a figure is under its floor.
scoreboard: setup
	go run ./cmd/scoreboard $(DATA) --network=$(ODDCAM_NETWORK) $(ROWS)

instructions: PACKAGES += valgrind
instructions: setup
	.ci/instructions

# These run what we ship. All but the last two need root.
trixie noble image systemd arm64: export ODDCAM_DATA := $(DATA)
trixie noble image systemd arm64: PACKAGES += debootstrap systemd-container
trixie noble: setup
	.ci/system $@
image: PACKAGES += buildah podman crun
arm64: PACKAGES += qemu-user-static
arm64: build
image systemd arm64: setup
	.ci/$@

home-assistant: PACKAGES += ffmpeg mosquitto
home-assistant: setup bin/hass
	ODDCAM_DATA=$(DATA) ODDCAM_HASS=$(CURDIR)/bin/hass/bin/hass go test -timeout 30m -run HomeAssistantItself ./cmd/oddcam
bin/hass:
	micromamba create -y -q -p $(CURDIR)/bin/python -c conda-forge python=3.14
	bin/python/bin/python -m venv $@
	$@/bin/pip install -q homeassistant==2026.6.4 || { rm -rf $@; false; }

manifests: bin/cluster
	PATH="$(CURDIR)/bin/cluster/bin:$$PATH" .ci/manifests
bin/cluster:
	micromamba create -y -q -p $(CURDIR)/$@ -c conda-forge kubernetes-client kubernetes-server etcd docker-compose openssl

setup-all: PACKAGES += $(TESTING) $(CHECKING) $(PACKAGING) python3-sklearn valgrind
setup-all: setup

# Installs the Debian packages that are missing. On another system, install
# OpenCV 4, a C++ compiler and pkg-config yourself.
PACKAGES := libopencv-dev g++ pkg-config
setup:
	@if command -v dpkg-query >/dev/null; then \
		missing=$$(for p in $(PACKAGES); do \
			dpkg-query -W -f '$${Status}' $$p 2>/dev/null | grep -q 'ok installed' || echo $$p; done); \
		if [ -n "$$missing" ]; then \
			echo Installing $$missing; \
			$(SUDO) apt-get update -qq && \
			$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $$missing; \
		fi; \
	fi
