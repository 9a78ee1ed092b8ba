# minicore_disabled keeps Snowflake's driver from unpacking and loading a native library.
export GOFLAGS += -tags=minicore_disabled

# -trimpath lets checkouts in different folders share a build cache, but not with a plain go command.
ifeq ($(CI),true)
GOFLAGS += -trimpath
endif

# These packages wait for the network or the state, or are never called. Without inlining, they are smaller
# and compile in about half the time. Nothing that parses files or judges rows belongs here.
NO_INLINE_PACKAGES := \
	./internal/cli \
	./internal/server/... \
	github.com/apache/arrow-go/v18/arrow/compute/... \
	github.com/apache/arrow-go/v18/arrow/flight/... \
	github.com/apache/arrow/go/v12/... \
	github.com/apache/spark-connect-go/... \
	github.com/aws/... \
	github.com/Azure/... \
	github.com/AzureAD/... \
	github.com/databricks/... \
	github.com/go-jose/... \
	github.com/go-krb5/... \
	github.com/jcmturner/... \
	github.com/modelcontextprotocol/... \
	github.com/prometheus/... \
	github.com/riverqueue/... \
	github.com/snowflakedb/... \
	google.golang.org/...
COMPILE_FLAGS := -gcflags='./...=-dwarf=false' $(foreach package,$(NO_INLINE_PACKAGES),-gcflags='$(package)=-l -dwarf=false')

# Panics keep their traces without the symbol table.
LINK_FLAGS := -s -w
ifeq ($(shell go env GOOS),linux)
# DuckDB exports its symbols for loadable extensions, and Assay loads none.
NATIVE_LINK_FLAGS := -Wl,--no-export-dynamic -Wl,--gc-sections
# Its generators of TPC data are left out by registering the JSON extension in their place; DuckDB ignores the repeats.
# Go would pass -Wl on to its trial links, where these symbols are missing, and draw the wrong conclusions.
NATIVE_LINK_FLAGS += $(foreach symbol,duckdb_extension_tpch_describe duckdb_extension_tpcds_describe,\
	-Xlinker --wrap=$(symbol) -Xlinker --defsym=__wrap_$(symbol)=duckdb_extension_json_describe)
LINK_FLAGS += -extldflags "$(NATIVE_LINK_FLAGS)"
endif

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

.PHONY: build install quick test race bench lint generate engines

# The compiler spends less time on its own garbage.
build install: export GOGC := 400

build:
	go build $(COMPILE_FLAGS) -ldflags='$(LINK_FLAGS)' -o bin/assay ./cmd/assay

install:
	go install $(COMPILE_FLAGS) -ldflags='$(LINK_FLAGS)' ./cmd/assay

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
