# minicore_disabled keeps Snowflake's driver from unpacking and loading a native library.
export GOFLAGS += -trimpath -tags=minicore_disabled

LINTER_VERSION := v2.15.0
LINTER := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/assay-tools/$(LINTER_VERSION)/golangci-lint
WITH_ENGINES := go run ./internal/testengine/withengines
BENCH ?= .

# The ODBC transport needs unixODBC's headers, so it is behind a build tag.
TEST_ODBC := go test -tags odbc,minicore_disabled ./internal/source/odbc ./internal/source/db2
ifneq ($(CI),true)
ifeq ($(wildcard /usr/include/sql.h),)
TEST_ODBC := echo "skipping the tests of ODBC: unixODBC is not installed"
endif
endif

# The packages that start goroutines are found in the source. Those of the service and the server are all taken,
# since their goroutines are often started by the tests of a package beside them.
STARTS_GOROUTINE := ^[[:space:]]*go [[:alpha:]]|\.(Try)?Go[(]|AfterFunc[(]
CONCURRENT_FILES = $(shell grep -rlE '$(STARTS_GOROUTINE)' ./cmd ./internal \
	--include='*.go' --exclude='*_test.go' --exclude-dir=testengine --exclude-dir=service --exclude-dir=server)
RACE_PACKAGES = $(sort $(dir $(CONCURRENT_FILES))) ./internal/service/... ./internal/server/...

.PHONY: build quick test race bench lint generate engines

build:
	go build -o bin/assay ./cmd/assay

quick:
	go test -short -vet=off ./...

test: engines
	$(WITH_ENGINES) sh -c 'go test -timeout 30m ./... && $(TEST_ODBC)'

# The race detector is slow, so it runs without servers. By default it also waits a second at each process's exit.
race:
	GORACE=atexit_sleep_ms=0 go test -race -short -vet=off -timeout 30m $(RACE_PACKAGES)

bench: engines
	$(WITH_ENGINES) go test -timeout 3h -run '^$$' -bench '$(BENCH)' -benchtime 1x ./bench

lint: $(LINTER)
	go vet ./...
	$(LINTER) run ./...

generate:
	go generate ./...

engines:
	scripts/install-engines.sh

$(LINTER):
	GOFLAGS= GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)
