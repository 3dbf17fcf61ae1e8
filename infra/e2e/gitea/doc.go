// Package gitea imports a real Gitea's own API description, and holds each drafted undo to
// what Gitea then says. Its tests have the build tag gitea: run `make test-gitea`.
package gitea
