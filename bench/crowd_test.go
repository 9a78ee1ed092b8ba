package bench

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// crowdServer is `assay serve` on a state that ./crowd has filled.
type crowdServer struct {
	url, token, session string
	client              *http.Client
}

func serveCrowd(b *testing.B, containers int) crowdServer {
	b.Helper()
	home := b.TempDir()
	secrets := strings.Fields(string(execute(b, exec.Command(program(b, "./crowd"), home, fmt.Sprint(containers)), 0).stdout))
	server := assayCommand(b, home, "serve", "--listen", "127.0.0.1:0")
	said, saying, err := os.Pipe()
	if server.Stdout, server.Stderr = saying, saying; err == nil {
		err = errors.Join(server.Start(), saying.Close())
	}
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _, _, _ = server.Process.Signal(os.Interrupt), server.Wait(), said.Close() })
	for lines := bufio.NewScanner(said); lines.Scan(); {
		if _, url, found := strings.Cut(lines.Text(), "Assay is at "); found {
			go func() { _, _ = io.Copy(io.Discard, said) }()
			noRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
			return crowdServer{url, secrets[0], secrets[1], &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}, CheckRedirect: noRedirect}}
		}
	}
	b.Fatal("the server did not start")
	return crowdServer{}
}

// send gives the body of a response, and an error for any status but success.
func (s crowdServer) send(method, path, body string) ([]byte, error) {
	request, err := http.NewRequest(method, s.url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
	request.Header.Set("Content-Type", "application/json")
	request.AddCookie(&http.Cookie{Name: "assay_session", Value: s.session})
	response, err := s.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s: %s: %.300s", method, path, response.Status, content)
	}
	return content, err
}

// item is what the benchmark reads of a response of the API.
type item struct {
	ID     int64  `json:"id"`
	Total  int64  `json:"total"`
	Status string `json:"status"`
}

func (s crowdServer) call(b *testing.B, method, path, body string) (got item) {
	b.Helper()
	content, err := s.send(method, "/api/v1"+path, body)
	if err == nil {
		err = json.Unmarshal(content, &got)
	}
	if err != nil {
		b.Fatal(err)
	}
	return got
}

func crowdPaths() []string {
	paths := strings.Fields(`/ /datastores /datastores/1 /datastores/1/anomalies /datastores/1/checks /datastores/1/operations
		/datastores/1/settings /datastores/1/scan /containers/1 /containers/1/anomalies /containers/1/checks /containers/1/history
		/checks /checks/1 /anomalies /anomalies/1 /operations /schedules /tags /audit
		/incidents /incidents/1 /datastores/1/incidents /containers/1/incidents`)
	for path := range strings.FieldsSeq(`overview datastores containers containers?datastore_id=1 containers?search=orders
		containers?search=orders_0042 containers?status=unloadable containers?tag=gold containers?troubled=true containers/1
		checks checks?datastore_id=1 checks?container_id=1 checks?outcome=error checks?search=city checks?search=orders_0042 checks?tag=gold
		checks?status=draft checks?rule=unique checks?origin=inferred anomalies?search=orders
		anomalies anomalies?datastore_id=1 anomalies?container_id=1 anomalies?check_id=1 anomalies?status=invalid anomalies?status=resolved
		anomalies?kind=shape anomalies?severity=warn anomalies?assignee=bench anomalies?tag=gold anomalies?search=city
		anomalies?search=orders_0042 anomalies?search=absent anomalies?before=2000 anomalies/1
		incidents incidents?datastore_id=1 incidents?container_id=1 incidents?status=snoozed incidents?status=invalid incidents?severity=warn
		incidents?owner=bench incidents?search=city incidents/1 anomalies?incident_id=1`) {
		paths = append(paths, "/api/v1/"+path)
	}
	return paths
}

// BenchmarkCrowd times pages and listings on 5,000 containers with 500,000 anomalies, beside a hundredth of that.
func BenchmarkCrowd(b *testing.B) {
	small, large := serveCrowd(b, 50), serveCrowd(b, 5000)
	if total := large.call(b, http.MethodGet, "/anomalies?status=active,acknowledged,resolved,invalid", "").Total; total != 500_000 {
		b.Fatalf("the state holds %d anomalies", total)
	}
	var ratios []float64
	var above []string
	for _, path := range crowdPaths() {
		fetch := func(s crowdServer) func() run {
			return func() run {
				start := time.Now()
				if _, err := s.send(http.MethodGet, path, ""); err != nil {
					b.Fatal(err)
				}
				return run{seconds: time.Since(start).Seconds()}
			}
		}
		times := medians(21, fetch(small), fetch(large))
		ratio := times[1].seconds / times[0].seconds
		if ratios = append(ratios, ratio); ratio > 3 {
			above = append(above, fmt.Sprintf("; %s %.1f times, %.1f ms", path, ratio, times[1].seconds*1000))
		}
		if testing.Verbose() {
			fmt.Printf("%-45s %6.2f ms %6.2f ms %5.1f times\n", path, times[0].seconds*1000, times[1].seconds*1000, ratio)
		}
	}
	slices.Sort(ratios)
	record(fmt.Sprintf("%d pages and listings, 5,000 containers and 500,000 anomalies", len(ratios)),
		fmt.Sprintf("median %.1f, worst %.1f times a hundredth of that%s", ratios[len(ratios)/2], slices.Max(ratios), strings.Join(above, "")),
		"each at most 3 times", len(above) == 0)
	crowdDuringScan(b, large)
}

// crowdDuringScan has 50 clients read and triage for as long as a scan with no setup runs.
func crowdDuringScan(b *testing.B, s crowdServer) {
	folder, err := filepath.Abs(ordersFolder(b, "parquet", 1_000_000))
	if err != nil {
		b.Fatal(err)
	}
	datastore := s.call(b, http.MethodPost, "/datastores", fmt.Sprintf(`{"target": %q}`, folder))
	scan := s.call(b, http.MethodPost, "/operations", fmt.Sprintf(`{"datastore_id": %d, "type": "scan"}`, datastore.ID))
	var (
		clients          sync.WaitGroup
		over             atomic.Bool
		requests, failed atomic.Int64
	)
	for client := range 50 {
		clients.Go(func() {
			for paths, turn := crowdPaths(), client; !over.Load(); turn++ {
				method, path, body := http.MethodGet, paths[turn%len(paths)], ""
				if turn%10 == 0 {
					method, path, body = http.MethodPatch, fmt.Sprint("/api/v1/anomalies/", client+1), `{"comment": "seen"}`
				}
				requests.Add(1)
				if _, err := s.send(method, path, body); err != nil && failed.Add(1) == 1 {
					b.Log(err)
				}
			}
		})
	}
	defer clients.Wait()
	defer over.Store(true)
	for scan.Status == "queued" || scan.Status == "running" {
		time.Sleep(200 * time.Millisecond)
		scan = s.call(b, http.MethodGet, fmt.Sprint("/operations/", scan.ID), "")
	}
	if scan.Status != "success" {
		b.Fatalf("the scan ended as %s", scan.Status)
	}
	record("50 clients during a scan", fmt.Sprintf("%d errors in %d requests", failed.Load(), requests.Load()), "no error", failed.Load() == 0)
}
