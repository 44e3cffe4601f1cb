package main

// void count_in_c (void);
// void call_back (void);
import "C"

//go:noinline
func callC() { C.count_in_c() }

//go:noinline
func callBack() { C.call_back() }

// The depth makes the runtime move the goroutine's stack while C code is waiting.
//
//export calledBack
func calledBack() { descend(300, spin) }

func init() {
	scenes["cross"] = func() {
		repeat(200, callC)
		for end := readClock(processClock) + 300e6; readClock(processClock) < end; {
			done := make(chan bool)
			go func() { callBack(); done <- true }()
			<-done
		}
	}
}
