#!/bin/sh
# Installs the servers and tools that the tests use. What is there already is left alone.
# What cannot be installed is named, and its tests are skipped; with CI=true that is an error.
set -u

engines="${XDG_CACHE_HOME:-$HOME/.cache}/assay-engines"
skipped=0

skip() {
	echo "install-engines: skipped $1: $2" >&2
	skipped=1
}

from_debian() {
	missing=
	for package; do
		dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
	done
	[ -n "$missing" ] || return 0
	if ! command -v apt-get >/dev/null; then
		skip "Debian's packages" "install the like of$missing with your package manager"
	elif [ "$(id -u)" != 0 ]; then
		skip "Debian's packages" "run: sudo apt-get install$missing"
	else
		# shellcheck disable=SC2086 # one word a package
		{ apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing; } >/dev/null ||
			skip "Debian's packages" "apt-get could not install$missing"
	fi
}

# from_conda FOLDER PROOF PACKAGE...: PROOF is a file that a whole installation has.
from_conda() {
	name=$1 proof=$2
	shift 2
	[ ! -e "$engines/$name/$proof" ] || return 0
	if ! command -v micromamba >/dev/null; then
		skip "$name" "it comes from conda-forge, so install micromamba first"
		return
	fi
	echo "install-engines: installing $name into $engines/$name" >&2
	rm -rf "${engines:?}/$name"
	if ! micromamba create --quiet --yes --prefix "$engines/$name" --channel conda-forge "$@" >/dev/null; then
		rm -rf "${engines:?}/$name"
		skip "$name" "micromamba could not install $*"
	fi
}

# from_npm PACKAGE PROOF: PROOF is a path under node_modules that a whole installation has.
from_npm() {
	name=$1 proof=$2
	[ ! -e "$engines/$name/node_modules/$proof" ] || return 0
	if ! command -v npm >/dev/null; then
		skip "$name" "it comes from npm, so install Node.js first"
		return
	fi
	echo "install-engines: installing $name into $engines/$name" >&2
	npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$engines/$name" "$name@3" ||
		skip "$name" "npm could not install it"
}

mkdir -p "$engines"
from_debian postgresql pgbouncer mariadb-server-core mariadb-client-core chromium iproute2 unixodbc-dev odbc-postgresql
from_conda mysql bin/mysqld mysql-server=8.4
from_conda trino opt/trino-server trino-server=434 openjdk=17 # Spark runs on this Java too
from_conda spark bin/spark-submit pyspark=4.1
from_conda seaweedfs bin/weed seaweedfs
from_conda sqlglot bin/python sqlglot
from_conda deltalake bin/python deltalake pyarrow
from_conda pyiceberg bin/python pyiceberg pyarrow sqlalchemy fastavro cramjam
from_npm azurite .bin/azurite-blob
from_npm chdb @chdb # ClickHouse as a library

[ "$skipped" = 0 ] || [ "${CI:-}" != true ]
