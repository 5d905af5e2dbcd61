package pdf

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"runtime"
	"sync"
	"time"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/klippa-app/go-pdfium/webassembly/imports"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"golang.org/x/text/encoding/unicode"
)

const (
	maxMemory    = 1 << 30
	maxInstances = 4
	wasmPage     = 64 << 10
)

// stepTime bounds the opening of a file, and the reading or drawing of one page.
var stepTime = time.Minute

// library is PDFium, compiled once for the process.
var library struct {
	once  sync.Once
	ready chan struct{}
	pool  pdfium.Pool
	err   error
}

func start(cache wazero.CompilationCache) (pdfium.Pool, error) {
	config := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(maxMemory / wasmPage).
		WithCloseOnContextDone(true).
		WithCompilationCache(cache)
	return webassembly.Init(webassembly.Config{
		Context:       experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0)),
		MaxTotal:      maxInstances,
		RuntimeConfig: config,
		FSConfig:      wazero.NewFSConfig(), // the default would mount the root folder
		Stdout:        io.Discard,
		Stderr:        io.Discard,
	})
}

// instance is a copy of PDFium with a memory of its own, which sees one file and is then thrown away. Its methods
// call the C functions, and may only be used within step.
type instance struct {
	io.Closer
	lookUp    func(name string) function
	memory    memory
	functions map[string]function
	ctx       context.Context
	stack     [12]uint64
	// out is where functions put the results that they return through pointers.
	out uint64
}

type function interface {
	CallWithStack(ctx context.Context, stack []uint64) error
}

type memory interface {
	Read(offset, count uint32) ([]byte, bool)
}

// newInstance waits until fewer than maxInstances are in use.
func newInstance(ctx context.Context, cacheDir string) (*instance, error) {
	library.once.Do(func() {
		library.ready = make(chan struct{})
		go func() {
			defer close(library.ready)
			library.pool, library.err = startCached(cacheDir, start)
		}()
	})
	select {
	case <-library.ready:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if library.err != nil {
		return nil, fmt.Errorf("the PDF library did not start: %w", library.err)
	}
	wrapper, err := library.pool.GetInstanceWithContext(ctx)
	if ctx.Err() != nil && err != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		return nil, fmt.Errorf("the PDF library did not start: %w", err)
	}
	// go-pdfium's own methods take no context, keep a handle for every object that they see, and allocate for each
	// character. So we call the module, which is an exported field of a type that cannot be named from here.
	module := imports.NewModule(nil)
	reflect.ValueOf(&module).Elem().Set(reflect.ValueOf(wrapper.GetImplementation()).Elem().FieldByName("Module"))
	return &instance{
		Closer:    wrapper,
		lookUp:    func(name string) function { return module.ExportedFunction(name) },
		memory:    module.Memory(),
		functions: map[string]function{},
	}, nil
}

// stopped ends a step from within a call that failed, after which the instance is of no more use.
type stopped struct{}

var errStopped = errors.New("it is damaged, or needs more than the limit of 1 GiB of memory; " + printAgain)

// step runs calls under the time limit.
func (in *instance) step(ctx context.Context, calls func() error) (err error) {
	late := fmt.Errorf("it took longer than the limit of %g s; %s", stepTime.Seconds(), printAgain)
	ctx, cancel := context.WithTimeoutCause(ctx, stepTime, late)
	defer cancel()
	defer func() {
		switch cause := recover(); {
		case cause == nil:
		case cause != stopped{}:
			panic(cause)
		case ctx.Err() != nil:
			err = context.Cause(ctx)
		default:
			err = errStopped
		}
	}()
	in.ctx = ctx
	if in.out == 0 {
		in.out = in.allocate(256)
	}
	return calls()
}

// call returns a function's result as it is: a pointer, a truth value, or the bits of a number.
func (in *instance) call(name string, arguments ...uint64) uint64 {
	f := in.functions[name]
	if f == nil {
		f = in.lookUp(name)
		in.functions[name] = f
	}
	copy(in.stack[:], arguments)
	if f.CallWithStack(in.ctx, in.stack[:]) != nil {
		panic(stopped{})
	}
	return in.stack[0]
}

// handle calls a function that returns a pointer or another unsigned number.
func (in *instance) handle(name string, arguments ...uint64) uint64 {
	return uint64(api.DecodeU32(in.call(name, arguments...)))
}

func (in *instance) number(name string, arguments ...uint64) int {
	return int(api.DecodeI32(in.call(name, arguments...)))
}

func (in *instance) is(name string, arguments ...uint64) bool {
	return in.number(name, arguments...) > 0
}

// count calls a function that returns how many there are of something, or -1.
func (in *instance) count(name string, arguments ...uint64) uint64 {
	return uint64(max(0, in.number(name, arguments...)))
}

func (in *instance) allocate(size int) uint64 {
	at := in.handle("malloc", uint64(size))
	if at == 0 {
		panic(stopped{})
	}
	return at
}

// bytes returns a part of the memory itself, which is valid until the next call.
func (in *instance) bytes(at uint64, size int) []byte {
	data, ok := in.memory.Read(uint32(at), uint32(size))
	if !ok {
		panic(stopped{})
	}
	return data
}

// floats returns the first results in out.
func (in *instance) floats() (values [6]float64) {
	data := in.bytes(in.out, 4*len(values))
	for i := range values {
		values[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:])))
	}
	return values
}

func (in *instance) double(at uint64) float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(in.bytes(at, 8)))
}

// name puts a short C string in out.
func (in *instance) name(text string) uint64 {
	copy(in.bytes(in.out, len(text)+1), text+"\x00")
	return in.out
}

// text calls a function whose last arguments are a buffer for UTF-16 and its size, and which returns the size it needs.
func (in *instance) text(name string, arguments ...uint64) string {
	size := in.count(name, append(arguments, 0, 0)...)
	if size <= 2 {
		return ""
	}
	buffer := in.allocate(int(size))
	in.call(name, append(arguments, buffer, size)...)
	text, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Bytes(in.bytes(buffer, int(size)-2))
	in.call("free", buffer)
	return string(text)
}
