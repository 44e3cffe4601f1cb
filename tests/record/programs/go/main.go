// Programs whose true profile is known. Run them as: scenes NAME…
package main

import (
	"os"
	"runtime"
	"sort"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"example.com/scenes/shop"
)

const (
	processClock = 2
	threadClock  = 3
)

var (
	scenes = map[string]func(){}
	total  int
	kept   [64][]byte
)

func readClock(clock uintptr) time.Duration {
	var now syscall.Timespec
	syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, clock, uintptr(unsafe.Pointer(&now)), 0)
	return time.Duration(now.Nano())
}

// It goes by the thread's own clock, so a busy machine does not change the answer, and returns the
// time that it used. It seldom asks, since that can make a thread lose its turn before each tick.
//
//go:noinline
func repeat(milliseconds time.Duration, work func()) (used time.Duration) {
	clock := uintptr(processClock)
	if runtime.GOMAXPROCS(0) > 1 {
		clock = threadClock
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
	}
	for start := readClock(clock); used < milliseconds*time.Millisecond; {
		for i := 0; i < 32; i++ {
			work()
		}
		used = readClock(clock) - start
	}
	return used
}

func mix(sum int, i int) int {
	return (sum*sum + i) * sum * sum * sum * sum // the hot line
}

//go:noinline
func spin() {
	sum := total
	for i := 0; i < 200000; i++ {
		sum = mix(sum, i) // the inlined call
	}
	total = sum
}

//go:noinline
func sixty() time.Duration { return repeat(600, spin) }

//go:noinline
func thirty() time.Duration { return repeat(300, spin) }

//go:noinline
func ten() time.Duration { return repeat(100, spin) }

// With one processor the goroutine is pre-empted but keeps its thread, which then never sleeps. Each
// sample thus stands for the time since the last, and the shares are not left to chance.
//
//go:noinline
func split() {
	runtime.GOMAXPROCS(1)
	for _, used := range []time.Duration{sixty(), thirty(), ten()} {
		os.Stdout.WriteString(strconv.Itoa(int(used)) + "\n")
	}
}

//go:noinline
func askTime() {
	for i := 0; i < 10000; i++ {
		total += time.Now().Nanosecond()
	}
}

//go:noinline
func allocate() {
	for i := range kept {
		kept[i] = make([]byte, 40000)
	}
}

//go:noinline
func descend(depth int, work func()) {
	if depth == 0 {
		work()
	} else {
		descend(depth-1, work)
	}
}

// The vDSO, the allocator, the collector and the scheduler all run on the system stack.
func useRuntime() {
	repeat(300, askTime)
	repeat(300, allocate)
	for end := readClock(processClock) + 200*time.Millisecond; readClock(processClock) < end; {
		done := make(chan bool)
		go descend(80, func() { done <- true })
		<-done
	}
}

func useLibraries() {
	work := func() { sort.Search(1, func(int) bool { repeat(100, spin); return true }) }
	shop.Each([]int{1}, work)
	shop.Each([]string{""}, work)
}

//go:noinline
func waitFor(flag *int32) {
	for atomic.LoadInt32(flag) == 0 {
	}
}

// Only a signal can stop a loop without calls, and each collection has to.
func preempt() {
	var stop int32
	go waitFor(&stop)
	for n := 0; n < 20 || readClock(processClock) < 500*time.Millisecond; n++ {
		runtime.GC()
	}
	atomic.StoreInt32(&stop, 1)
}

// A goroutine that ends while it is locked takes its thread with it.
func useThreads() {
	var group sync.WaitGroup
	for i := 0; i < 8; i++ {
		group.Add(1)
		go func() {
			runtime.LockOSThread()
			repeat(80, spin)
			group.Done()
		}()
	}
	group.Wait()
}

func brief() { thirty() }

// Works, starts a child, and then becomes the same program as that.
func startOthers() {
	command := []string{os.Args[0], "brief"}
	ten()
	pid, err := syscall.ForkExec(command[0], command, nil)
	var status syscall.WaitStatus
	if err == nil {
		_, err = syscall.Wait4(pid, &status, 0, nil)
	}
	if err != nil || status != 0 {
		os.Exit(1)
	}
	panic(syscall.Exec(command[0], command, nil))
}

// Works until its input ends.
func serve() {
	go func() {
		os.Stdin.Read(make([]byte, 1))
		os.Exit(0)
	}()
	os.Stdout.WriteString("ready\n")
	for {
		repeat(20, spin)
		repeat(20, askTime)
	}
}

func main() {
	runtime.GOMAXPROCS(2)
	for name, scene := range map[string]func(){
		"split": split, "runtime": useRuntime, "libraries": useLibraries, "preempt": preempt,
		"threads": useThreads, "others": startOthers, "brief": brief, "serve": serve,
	} {
		scenes[name] = scene
	}
	for _, name := range os.Args[1:] {
		scenes[name]()
	}
}
