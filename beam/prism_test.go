package flowbeam_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/options/jobopts"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/universal/extworker"
)

// roleVariable makes this binary a server for the tests, so that they need no other.
const roleVariable = "FLOWBEAM_TEST_ROLE"

var servers = map[string]func(context.Context) (address string, err error){"prism": servePrism, "worker": serveWorker}

func TestMain(m *testing.M) {
	beam.Init()
	slog.SetDefault(slog.New(slog.DiscardHandler))
	serve, isServer := servers[os.Getenv(roleVariable)]
	if !isServer {
		os.Exit(m.Run())
	}
	address, err := serve(context.Background())
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println(address)
	_, _ = io.Copy(io.Discard, os.Stdin) // which ends with the test, however that ends
}

func servePrism(ctx context.Context) (string, error) {
	probe, err := net.Listen("tcp", "localhost:0") // since Prism does not tell which port it takes
	if err != nil {
		return "", err
	}
	port := probe.Addr().(*net.TCPAddr).Port
	if err := probe.Close(); err != nil {
		return "", err
	}
	_, err = prism.CreateJobServer(ctx, prism.Options{Port: port})
	return fmt.Sprint("localhost:", port), err
}

func serveWorker(ctx context.Context) (string, error) {
	pool, err := extworker.StartLoopback(ctx, 0)
	if err != nil {
		return "", err
	}
	return pool.EnvironmentConfig(ctx), nil
}

// start runs a server until the test ends.
func start(t *testing.T, role string) (address string, pid int) {
	server := exec.Command(must(os.Executable()))
	server.Env, server.Stderr = append(os.Environ(), roleVariable+"="+role), os.Stderr
	input, output := must(server.StdinPipe()), must(server.StdoutPipe())
	check(t, server.Start())
	t.Cleanup(func() {
		check(t, input.Close())
		check(t, server.Wait())
	})
	line, err := bufio.NewReader(output).ReadString('\n')
	check(t, err)
	return strings.TrimSpace(line), server.Process.Pid
}

func setFlag(t *testing.T, flag *string, value string) {
	old := *flag
	*flag = value
	t.Cleanup(func() { *flag = old })
}

func init() {
	beam.RegisterDoFn(processID)
	beam.RegisterDoFn(reflect.TypeFor[saveFn]())
}

func processID([]byte) int { return os.Getpid() }

// TestApart repeats tests with Prism and the worker each in a process of its own.
func TestApart(t *testing.T) {
	endpoint, _ := start(t, "prism")
	pool, workerID := start(t, "worker")
	setFlag(t, jobopts.Endpoint, endpoint)
	setFlag(t, jobopts.EnvironmentType, "EXTERNAL") // or else it would be Docker
	setFlag(t, jobopts.EnvironmentConfig, pool)
	setFlag(t, jobopts.WorkerBinary, writeFile(t, t.TempDir(), "worker", []byte("unused"))) // or else Beam builds one

	j := newJob(t)
	id := one[int](j, beam.ParDo(j.s, processID, beam.Impulse(j.s)))
	if j.run(); *id != workerID {
		t.Fatalf("a step ran in the process %d, and the worker is %d", *id, workerID)
	}
	for name, test := range map[string]func(*testing.T){
		"Reduce": TestReduce, "ReducePerKey": TestReducePerKey, "Map": TestMap, "Parameters": TestParameters,
		"Batch": TestBatch, "KMeans": TestKMeans, "Nearest": TestNearest, "BadBlocks": TestBadBlocksAreNamed,
	} {
		t.Run(name, test)
	}
}

// job is a pipeline whose results come back through files, since the worker can be another process.
type job struct {
	t       *testing.T
	p       *beam.Pipeline
	s       beam.Scope
	loaders []func()
}

func newJob(t *testing.T) *job {
	t.Setenv("TMPDIR", t.TempDir()) // Beam leaves a file there for each job
	p, s := beam.NewPipelineWithRoot()
	return &job{t: t, p: p, s: s}
}

// execute uses the embedded Prism with a worker in this process, unless flags name others.
func (j *job) execute() (beam.PipelineResult, error) {
	ctx, cancel := context.WithTimeout(j.t.Context(), time.Minute)
	defer cancel()
	return prism.Execute(ctx, j.p)
}

func (j *job) run() beam.PipelineResult {
	j.t.Helper()
	result, err := j.execute()
	check(j.t, err)
	for _, load := range j.loaders {
		load()
	}
	return result
}

func (j *job) failsWith(words ...string) {
	j.t.Helper()
	_, err := j.execute()
	says(j.t, err, words...)
}

// all returns a slice that gets the elements of a collection when the job has run.
func all[T any](j *job, col beam.PCollection) *[]T {
	folder, elements := j.t.TempDir(), new([]T)
	beam.ParDo0(j.s, &saveFn{Folder: folder}, col)
	j.loaders = append(j.loaders, func() {
		for _, path := range must(filepath.Glob(filepath.Join(folder, "*"))) {
			var element T
			check(j.t, gob.NewDecoder(bytes.NewReader(must(os.ReadFile(path)))).Decode(&element))
			*elements = append(*elements, element)
		}
	})
	return elements
}

// one is all for a collection that must have one element.
func one[T any](j *job, col beam.PCollection) *T {
	elements, element := all[T](j, col), new(T)
	j.loaders = append(j.loaders, func() {
		if len(*elements) != 1 {
			j.t.Fatalf("got %v, want one element", *elements)
		}
		*element = (*elements)[0]
	})
	return element
}

type saveFn struct{ Folder string }

func (fn *saveFn) ProcessElement(element beam.T) error {
	file, err := os.CreateTemp(fn.Folder, "")
	if err != nil {
		return err
	}
	return errors.Join(gob.NewEncoder(file).Encode(element), file.Close())
}
