package testengine

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

const startLimit = 10 * time.Minute

// keeper runs a server until its own standard input closes, which also happens when the parent is killed.
// It then signals the server by its process id and removes its folder.
const keeper = `dir=$1 signal=$2; shift 2; exec 3<&0
"$@" </dev/null 3<&- & server=$!
(read -r _ <&3; kill -s "$signal" "$server") & watcher=$!
wait "$server"; kill "$watcher" 2>/dev/null; rm -rf "$dir"`

// Process is a throwaway server process with a folder of its own. It never outlives the program that started it.
type Process struct {
	Dir    string
	owner  *syscall.Credential
	log    *os.File
	leash  io.Closer
	exited chan struct{}
}

// Command says how to run a server.
type Command struct {
	Args []string // the program first
	Env  []string // added to the environment
	// StopSignal is the name of the signal that stops it at once; KILL by default.
	StopSignal string
	// Ready is tried until it succeeds.
	Ready func(ctx context.Context) error
}

// NewProcess makes the folder of a server that Start then runs. Stop removes it.
func NewProcess(name string) (*Process, error) {
	if err := refuseIfShort(); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "assay-"+name+"-")
	if err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(dir, "server.log"))
	if err != nil {
		return nil, err
	}
	return &Process{Dir: dir, log: log}, nil
}

// dropRoot has the server run as nobody when the caller is root.
func (p *Process) dropRoot() error {
	if os.Geteuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return err
	}
	uid, _ := strconv.Atoi(nobody.Uid) // always decimal on Unix
	gid, _ := strconv.Atoi(nobody.Gid)
	p.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return os.Chown(p.Dir, uid, gid)
}

func (p *Process) attach(cmd *exec.Cmd) *exec.Cmd {
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.Dir, p.log, p.log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: p.owner}
	return cmd
}

// prepare runs a program that fills the server's folder.
func (p *Process) prepare(ctx context.Context, program string, args ...string) error {
	if err := p.attach(exec.CommandContext(ctx, program, args...)).Run(); err != nil {
		return p.failed(fmt.Errorf("%s: %w", program, err))
	}
	return nil
}

// Start runs the server and waits until it is ready. On failure nothing is left behind.
func (p *Process) Start(ctx context.Context, c Command) error {
	args := append([]string{"-c", keeper, "sh", p.Dir, cmp.Or(c.StopSignal, "KILL")}, c.Args...)
	cmd := p.attach(exec.Command("sh", args...))
	cmd.Env = append(os.Environ(), c.Env...)
	leash, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return p.failed(err)
	}
	p.leash, p.exited = leash, make(chan struct{})
	go func() {
		_ = cmd.Wait() // the log says why it ended
		close(p.exited)
	}()
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	for {
		if err = c.Ready(ctx); err == nil {
			return nil
		}
		select {
		case <-time.After(100 * time.Millisecond):
		case <-p.exited:
			return p.failed(fmt.Errorf("%s ended before it was ready: %w", c.Args[0], err))
		case <-ctx.Done():
			return p.failed(fmt.Errorf("%s is not ready: %w", c.Args[0], err))
		}
	}
}

func (p *Process) failed(err error) error {
	const shown = 4000
	log := p.Log()
	p.Stop()
	return fmt.Errorf("%w\n%s", err, log[max(0, len(log)-shown):])
}

// Log is all that the server has printed so far.
func (p *Process) Log() string {
	text, _ := io.ReadAll(io.NewSectionReader(p.log, 0, 1<<62)) // what could be read is still of use
	return string(text)
}

// Stop ends the server and removes its folder. It may be called again, and on nil.
func (p *Process) Stop() {
	if p == nil {
		return
	}
	if p.leash != nil {
		p.leash.Close()
		<-p.exited
	}
	p.log.Close()
	os.RemoveAll(p.Dir)
}

// Listening is a Command.Ready that holds once the loopback port accepts connections.
func Listening(port int) func(context.Context) error {
	return func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", loopback(port))
		if err != nil {
			return err
		}
		return conn.Close()
	}
}

func loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }
