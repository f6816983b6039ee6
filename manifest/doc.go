// Package manifest turns YAML and JSON into Kubernetes objects, each knowing its file and line.
//
// Values mean what they mean to kubectl. Faults are reported together, as [Error] values joined
// with [errors.Join], and the sound objects are returned beside them.
package manifest

// Limits on one file. Input that passes one is refused.
const (
	// MaxFileSize is in bytes.
	MaxFileSize = 128 << 20
	// MaxDepth is how deep maps and lists may nest.
	MaxDepth = 256
	// MaxAliasExpansion is how many bytes a file's YAML aliases may stand for, counting
	// each key, value, map and list as 64 bytes besides its text.
	MaxAliasExpansion = 64 << 20
)
