// The hot function is behind Go's start-up code and a sort.
package main

import (
	"fmt"
	"sort"
)

//go:noinline
func hotPrice(order uint64) uint64 {
	for i := 0; i < 200; i++ {
		order = order*6364136223846793005 + order>>7
	}
	return order
}

func main() {
	orders := make([]uint64, 20000)
	for i := range orders {
		orders[i] = uint64(i)
	}
	sort.Slice(orders, func(a, b int) bool { return hotPrice(orders[a]) < hotPrice(orders[b]) })
	fmt.Println(len(fmt.Sprint(orders)))
}
