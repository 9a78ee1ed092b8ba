#!/usr/bin/env bash
# Records what a released Assay stores, for upgrade_test.go. A release's record is made once and never edited.
#
#   record.sh BINARY FOLDER POSTGRES_URL
#
# POSTGRES_URL signs in as an administrator of a throwaway server on 127.0.0.1. The script needs psql, pg_dump,
# sqlite3, jq, curl and python3, and the right to make folders in /data. FOLDER gets:
#
#   sqlite.sql, postgres.sql  the same state on each engine
#   backup.gz                 what `assay backup` wrote of it
#   answers.json              what the binary said of it, by command or request
#   token                     an API token's secret
set -euo pipefail
binary=$(realpath "$1") out=$(realpath -m "$2") admin=$3 here=$(dirname "$(realpath "$0")")
port=$(psql "$admin" -Atc 'SHOW port')

mkdir -p "$out" /data
work=/data/assay
mkdir /data/shop "$work"
cleanup() {
  jobs -p | xargs -r kill
  psql "$admin" -qc 'DROP DATABASE IF EXISTS crm WITH (FORCE)' -c 'DROP DATABASE IF EXISTS assay_state WITH (FORCE)' \
    -c 'DROP ROLE IF EXISTS crm_reader'
  rm -r "$work" /data/shop
  rmdir --ignore-fail-on-non-empty /data
}
cd "$work"
psql "$admin" -qc "CREATE ROLE crm_reader LOGIN PASSWORD 'the source''s pässword'" \
  -c 'CREATE DATABASE crm OWNER crm_reader' -c 'CREATE DATABASE assay_state OWNER crm_reader'
trap cleanup EXIT
login="postgres://crm_reader:the%20source%27s%20p%C3%A4ssword@127.0.0.1:$port"
psql "$login/crm" -qc "CREATE TABLE people (id int PRIMARY KEY, loaded_at timestamp);
  INSERT INTO people VALUES (1, '2026-01-01'), (2, '2026-01-02')"

# The alert's URL is stored encrypted, so the test cannot change it. It reaches the test's own server as a proxy.
python3 -u -c '
import http.server
class Hook(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(204)
        self.end_headers()
server = http.server.HTTPServer(("127.0.0.1", 0), Hook)
print(server.server_port)
server.serve_forever()' >hook.port &
until [ -s hook.port ]; do sleep 0.1; done
export ASSAY_HOME=$work/home ASSAY_KEY='the key of the recorded state' HTTP_PROXY=http://127.0.0.1:$(cat hook.port) TZ=UTC
unset ASSAY_STATE_URL NO_PROXY no_proxy

assay() { "$binary" "$@"; }
failing() { assay "$@" || [ $? = 1 ]; }
# place copies the shop through a sed script, and dates the files. The test gives its copy the last of these dates.
place() {
  for file in orders.csv visits.csv; do sed "$1" "$here/shop/$file" >/data/shop/$file; done
  touch -d "$2" /data/shop/*
  sleep 0.1 # the results of a file that has only just changed are not kept
}
serve() {
  rm -f serve.log
  "$binary" serve --listen 127.0.0.1:0 >serve.log &
  server=$!
  until url=$(grep -so -m1 'http://[0-9.:]*' serve.log); do sleep 0.1; done
}
stop() { sleep 1 && kill "$server" && wait "$server"; }

cp "$here/checks.yaml" .
place 's/^1,\(.*\),13.50/1,\1,-13.50/' 2026-01-01T00:00:00Z
assay state retention 0
assay datastore add shop /data/shop --zone Europe/Paris --description 'The shop’s exports'
assay tag add billing --color green --description 'Money matters'
assay alert add tickets webhook http://hooks.invalid/assay --tag billing --secret-file - <<<'the secret that signs messages'
assay check apply shop checks.yaml
failing scan shop --max-anomalies 3 --infer basic

# Order 1 is mended, and people go through what is left.
place '' 2026-01-02T00:00:00Z
assay check add shop orders 'name: small, rule: max_value, field: amount, value: 10000.25'
assay check set shop small 'value: 20000.25'
assay check add shop orders 'name: retired, rule: not_null, field: status'
assay check archive shop retired
failing scan shop --max-anomalies 3
failing scan shop --table visits --check id_not_null --profile off
assay anomaly list --all
assay user add ana --role editor --password-file - <<<'correct horse battery staple'
assay user add ben --role none
assay user grant ben shop triager
assay anomaly acknowledge "$(sqlite3 home/assay.db "SELECT anomaly_id FROM findings WHERE line = 4")" --comment 'A refund'
assay anomaly invalidate "$(sqlite3 home/assay.db "SELECT anomaly_id FROM findings WHERE line = 16")"
both=$(sqlite3 home/assay.db "SELECT DISTINCT anomaly_id FROM findings WHERE line = 8")
assay anomaly assign "$both" --to ana
assay anomaly comment "$both" $'Asked finance: "it\'s 100% odd" \\ ü\nsecond line'
assay schedule add shop nightly --every daily --at 02:30 --zone Europe/Paris --tag billing --incremental
assay schedule add shop profiles --cron '0 3 * * 1' --operation profile
assay schedule pause shop profiles

assay datastore add crm "$login/crm?sslmode=disable"
assay check add crm people 'rule: positive, field: id'
assay scan crm --incremental --profile off
assay token create ci --role viewer >"$out/token"
assay token create old --role editor --datastore shop >/dev/null
assay token revoke old

ask() { # prints one member of answers.json, without what changes with the clock or by signing in
  if [ "$1" = GET ]; then
    curl -fsS -H "Authorization: Bearer $(cat "$out/token")" "$url$2"
  else
    "$@" --format json
  fi | jq -c 'del(.. | objects | (.next_run, .next_runs, .used_at, .signed_in_at, .["$schema"]))' | sed "s|^|\"$*\": |"
}
serve
{
  for listing in datastore container tag schedule alert user token operation; do ask assay $listing list; done
  ask assay datastore show crm
  ask assay container show shop orders
  ask assay container history shop orders
  ask assay check list shop
  ask assay check show shop retired
  ask assay alert log
  ask assay anomaly list --all
  for id in $(sqlite3 home/assay.db 'SELECT id FROM anomalies ORDER BY id'); do ask assay anomaly show "$id"; done
  ask GET /api/v1/checks/1/history
  ask GET /api/v1/checks/3/measurements
  ask GET /api/v1/containers/1/profiles
} | sed -e '1i {' -e '$!s/$/,/' -e '$a }' >"$out/answers.json"
stop

assay backup backup
gzip -9n <backup >"$out/backup.gz"
{ echo 'PRAGMA journal_mode=WAL;' && sqlite3 home/assay.db .dump; } >"$out/sqlite.sql"
assay state move "$login/assay_state?sslmode=disable"
ASSAY_STATE_URL="$login/assay_state?sslmode=disable" serve # which adds the job queue's tables
stop
pg_dump "$login/assay_state" --inserts --no-owner --no-privileges | grep -vE '^(--|\\(un)?restrict|$)' >"$out/postgres.sql"
