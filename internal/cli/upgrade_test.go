package cli_test

import (
	"bufio"
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// TestUpgrade opens what a released Assay stored, through the command line and the API alone. Every migration
// has to pass it. The records in testdata/upgrade are never edited; record.sh there says how they were made.
func TestUpgrade(t *testing.T) {
	const release = "4b8b45b"
	for _, state := range []string{"sqlite", "postgres"} {
		t.Run(state+" state", func(t *testing.T) {
			t.Parallel()
			u := newUpgrade(t, release, state)
			stored := u.loadState()
			u.assay(0, "datastore", "list") // opening a state migrates it
			u.expectWhole(stored)
		})
		t.Run("backup restored to "+state, func(t *testing.T) {
			t.Parallel()
			u := newUpgrade(t, release, state)
			path, stored := u.loadBackup()
			u.assay(0, "restore", path)
			u.expectWhole(stored)
		})
	}
}

func (u *upgrade) expectWhole(stored tableRows) {
	u.expectRowsKept(stored)
	server := u.serve()
	u.expectSameAnswers(server)
	u.expectSignIn(server)
	u.expectSecretsDecrypt()
	u.expectAnomaliesInIncidents()
	u.expectScansCarryOn()
	u.expectToldIncidentsToEnd()
}

// serve starts the server for the length of the test, and gives its URL.
func (u *upgrade) serve() string {
	server := u.command("serve", "--listen", "127.0.0.1:0")
	var log strings.Builder
	server.Stderr = &log
	stdout, err := server.StdoutPipe()
	u.must(err)
	u.must(server.Start())
	u.t.Cleanup(func() {
		if _ = server.Wait(); u.t.Failed() { // the end of the test has killed it
			u.t.Log(log.String())
		}
	})
	firstLine, err := bufio.NewReader(stdout).ReadString('\n')
	u.must(err)
	return strings.TrimSpace(strings.TrimPrefix(firstLine, "Assay is at "))
}

// expectSameAnswers repeats each command and request that was recorded. The requests use the recorded token.
func (u *upgrade) expectSameAnswers(server string) {
	answers, _ := parseJSON(u.recorded("answers.json")).(map[string]any)
	if len(answers) == 0 {
		u.t.Fatal("no answers are recorded")
	}
	for question, want := range answers {
		var got string
		if words := strings.Fields(question); words[0] == "GET" {
			got = u.get(server+words[1], strings.TrimSpace(u.recorded("token")))
		} else {
			got = u.assay(0, append(words[1:], "--format", "json")...)
		}
		if lost := firstLoss(want, parseJSON(u.asRecorded.Replace(got))); lost != "" {
			u.t.Errorf("%s: %s", question, lost)
		}
	}
}

func (u *upgrade) get(address, token string) string {
	request, err := http.NewRequestWithContext(u.t.Context(), http.MethodGet, address, nil)
	u.must(err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	u.must(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		u.t.Fatalf("GET %s: %s %s %v", address, response.Status, body, err)
	}
	return string(body)
}

func (u *upgrade) expectSignIn(server string) {
	client := http.Client{
		Transport:     &http.Transport{}, // a test that ends closes the default one's connections
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	for password, want := range map[string]int{anasPassword: http.StatusSeeOther, "not her password": http.StatusUnauthorized} {
		response, err := client.PostForm(server+"/sign-in", url.Values{"name": {"ana"}, "password": {password}})
		u.must(err)
		response.Body.Close()
		if response.StatusCode != want {
			u.t.Errorf("signing in with %q gives %s, want %d", password, response.Status, want)
		}
	}
}

func (u *upgrade) expectSecretsDecrypt() {
	u.assay(2, "datastore", "test", "crm") // the stand-in refuses every password
	if got := cmp.Or(u.password.Load(), new("none")); *got != sourcePassword {
		u.t.Errorf("the source got the password %q", *got)
	}

	u.assay(0, "alert", "test", "tickets")
	message := u.message.Swap(nil)
	if message == nil {
		u.t.Fatal("the webhook got no message")
	}
	mac := hmac.New(sha256.New, []byte(signingSecret))
	fmt.Fprintf(mac, "%s.%s.%s", message.header.Get("webhook-id"), message.header.Get("webhook-timestamp"), message.body)
	signature := "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
	if message.url != webhookURL || message.header.Get("webhook-signature") != signature {
		u.t.Errorf("the message went to %s with %v, want the signature %s", message.url, message.header, signature)
	}
}

// expectScansCarryOn scans the recorded data again, with the checks that do not depend on the clock.
func (u *upgrade) expectScansCarryOn() {
	scan := func(flags string) string {
		return u.assay(1, strings.Fields("scan shop --profile off --max-anomalies 3 --format json "+flags)...)
	}
	anomalies := []string{"anomaly", "list", "--all", "--format", "json"}
	const recorded = `[{"id": 8, "status": "active"}, {"id": 7, "status": "active"}, {"id": 6, "status": "invalid"},
		{"id": 5, "status": "active"}, {"id": 4, "status": "active"}, {"id": 3, "status": "acknowledged"},
		{"id": 2, "status": "resolved"}, {"id": 1, "status": "active"}]`

	// The starting point holds: there is nothing new to read.
	incremental := scan("--table orders --check amount_positive --incremental")
	u.expectJSON(incremental, `{"containers": [{"checks": [{"outcome": "skipped"}]}]}`)

	// A Full scan sees each fault again as the anomaly that it was, with the masks on, and has no news for the alert.
	full := scan("--check amount_positive --check has_buyer --check enough_rows --check id_not_null")
	if strings.Contains(full, "Neil") || !strings.Contains(full, "A'Aaaa") {
		u.t.Errorf("the buyer is not masked:\n%s", full)
	}
	u.expectJSON(u.assay(0, anomalies...), recorded)
	u.expectJSON(u.assay(0, "anomaly", "show", "4", "--format", "json"), `{"findings": [{"operation_id": 7}, {"operation_id": 7}]}`)
	if message := u.message.Load(); message != nil {
		u.t.Errorf("the alert was told again: %s", message.body)
	}

	// Order 3 is mended. With one example, only a look-up by its sealed key can show that.
	path := filepath.Join(u.shop, "orders.csv")
	text, err := os.ReadFile(path)
	u.must(err)
	u.must(os.WriteFile(path, []byte(strings.Replace(string(text), "-5.00", "5.00", 1)), 0o600))
	scan("--table orders --check amount_positive --examples 1 --max-anomalies 1")
	u.expectJSON(u.assay(0, anomalies...), strings.Replace(recorded, "acknowledged", "resolved", 1))
}

func (u *upgrade) incidents() (incidents []upgradedIncident) {
	u.must(json.Unmarshal([]byte(u.assay(0, "incident", "list", "--format", "json")), &incidents))
	return incidents
}

type upgradedIncident struct {
	ID        int
	Summary   string
	Container string
	Anomalies []int
}

func (u *upgrade) expectAnomaliesInIncidents() {
	var held []int
	for _, incident := range u.incidents() {
		if held = append(held, incident.Anomalies...); !strings.HasPrefix(incident.Summary, incident.Container+" has ") {
			u.t.Errorf("an incident of %s says %q", incident.Container, incident.Summary)
		}
	}
	if slices.Sort(held); !slices.Equal(held, []int{1, 3, 4, 5, 7, 8}) {
		u.t.Errorf("the incidents hold the anomalies %v, want each open one once", held)
	}
}

// expectToldIncidentsToEnd closes what the released version had reported, which the alert must then hear of.
func (u *upgrade) expectToldIncidentsToEnd() {
	for _, incident := range u.incidents() {
		u.assay(0, "incident", "resolve", fmt.Sprint(incident.ID))
	}
	log := u.assay(0, "alert", "log", "--format", "json")
	if strings.Count(log, `"event": "recovered"`) != 3 || strings.Contains(log, `"event": "opened"`) {
		u.t.Errorf("want three checks recovered and no incident opened, in\n%s", log)
	}
}

func (u *upgrade) expectJSON(got, want string) {
	u.t.Helper()
	if lost := firstLoss(parseJSON(want), parseJSON(got)); lost != "" {
		u.t.Errorf("%s, in\n%s", lost, got)
	}
}
