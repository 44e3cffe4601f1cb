// Package shop is the user's own, and is not main.
package shop

import "example.com/fetched"

//go:noinline
func Each[T any](items []T, work func()) {
	for range items {
		fetched.Call(work)
	}
}
