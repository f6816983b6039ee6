// Package e2e holds the tests that run settle's public API against a real API server and real controllers.
// Each folder has one subject, and a sandbox of its own.
package e2e
