// Two goroutines work three calls deep.
package main

//go:noinline
func leaf(n int) (sum int) {
	for i := 0; i < n; i++ {
		sum = sum*31 + i
	}
	return sum
}

//go:noinline
func middle(n int) int {
	return leaf(n) + 1
}

//go:noinline
func repeat(rounds int) (sum int) {
	for i := 0; i < rounds; i++ {
		sum += middle(1000000)
	}
	return sum
}

func beside(done chan int) {
	done <- repeat(100)
}

func main() {
	done := make(chan int)
	go beside(done)
	repeat(300)
	<-done
}
