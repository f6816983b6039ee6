package kube

// TextSize returns the bytes in all the strings of a JSON value, its keys aside.
func TextSize(value any) (size int) {
	switch value := value.(type) {
	case string:
		return len(value)
	case map[string]any:
		for _, field := range value {
			size += TextSize(field)
		}
	case []any:
		for _, item := range value {
			size += TextSize(item)
		}
	}
	return size
}
