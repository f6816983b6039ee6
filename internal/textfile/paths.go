package textfile

import "path/filepath"

// RealPath returns the absolute path with no links in it, or as much of that as can be found.
func RealPath(name string) string {
	if absolute, err := filepath.Abs(name); err == nil {
		name = absolute
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}

// PathFrom starts a relative path at a folder, and leaves an absolute one as it is.
func PathFrom(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}
