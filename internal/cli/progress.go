package cli

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/operation"
)

// progress shows what a long operation is doing: on a terminal as one line that is redrawn, elsewhere as a
// plain line now and then. Quick work shows nothing.
type progress struct {
	w     io.Writer
	style console.Style
	began time.Time

	mutex sync.Mutex
	text  string

	stopping, stopped chan struct{}
}

func startProgress(w io.Writer, text string) *progress {
	p := &progress{
		w: w, style: console.StyleOf(w), began: time.Now(), text: text,
		stopping: make(chan struct{}), stopped: make(chan struct{}),
	}
	go p.run()
	return p
}

func (p *progress) say(text string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.text = text
}

func (p *progress) hear(event operation.Event) {
	verbs := map[operation.Stage]string{
		operation.Listing:   "listing",
		operation.Profiling: "profiling",
		operation.Inferring: "inferring checks for",
		operation.Scanning:  "scanning",
	}
	text := strings.TrimSpace(verbs[event.Stage] + " " + event.Container)
	if event.Step != "" {
		text += ": " + event.Step
	}
	if event.Total > 1 {
		text = fmt.Sprintf("[%d/%d] %s", event.Done, event.Total, text)
	}
	p.say(text)
}

func (p *progress) line() string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return fmt.Sprintf("%s (%s)", console.Safe(p.text), time.Since(p.began).Truncate(time.Second))
}

func (p *progress) run() {
	const clearLine = "\r\x1b[K"
	defer close(p.stopped)
	wait, every := 5*time.Second, 15*time.Second
	if p.style.IsTerminal() {
		wait, every = 300*time.Millisecond, 100*time.Millisecond
	}
	spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	for frame := 0; ; frame, wait = frame+1, every {
		select {
		case <-p.stopping:
			if frame > 0 && p.style.IsTerminal() {
				fmt.Fprint(p.w, clearLine)
			}
			return
		case <-time.After(wait):
		}
		if p.style.IsTerminal() {
			fmt.Fprint(p.w, clearLine, console.Cut(string(spinner[frame%len(spinner)])+" "+p.line(), p.style.Columns-1))
		} else {
			fmt.Fprintln(p.w, p.line())
		}
	}
}

// stop returns once the line is gone.
func (p *progress) stop() {
	close(p.stopping)
	<-p.stopped
}
