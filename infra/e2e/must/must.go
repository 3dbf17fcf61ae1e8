// Package must is for tests, where set-up that fails leaves nothing to test.
// It panics, so it serves in an expression and on any goroutine.
package must

// Do panics on an error.
func Do(err error) {
	if err != nil {
		panic(err)
	}
}

// Get returns the value, or panics on an error.
func Get[T any](value T, err error) T {
	Do(err)
	return value
}
