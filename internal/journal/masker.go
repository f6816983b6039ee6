package journal

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	mask = "***"
	// Shorter values match ordinary words and numbers, which would give them away rather than hide them.
	shortestSecret = 4
	// A line of a longer value, such as a key file, can be logged by itself.
	shortestSecretLine = 12
)

type masker struct {
	mu      sync.Mutex
	secrets map[string]bool
	// replacer is built on first use, as most runs have no text to mask.
	replacer *strings.Replacer
}

func (m *masker) add(secrets []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.secrets == nil {
		m.secrets = map[string]bool{}
	}
	// Many objects may take a value from one Secret, and the replacer is not built again for each.
	for _, secret := range secrets {
		if !m.secrets[secret] {
			m.secrets[secret], m.replacer = true, nil
		}
	}
}

func (m *masker) mask(s string) string {
	if len(s) < shortestSecret {
		return s
	}
	m.mu.Lock()
	if m.replacer == nil {
		m.replacer = newReplacer(m.secrets)
	}
	replacer := m.replacer
	m.mu.Unlock()
	return replacer.Replace(s)
}

func newReplacer(secrets map[string]bool) *strings.Replacer {
	var forms []string
	for secret := range secrets {
		if secret = strings.TrimSpace(secret); len(secret) < shortestSecret {
			continue
		}
		quoted := strconv.Quote(secret)
		forms = append(forms, secret, quoted[1:len(quoted)-1])
		for line := range strings.Lines(secret) {
			if line = strings.TrimSpace(line); len(line) >= shortestSecretLine {
				forms = append(forms, line)
			}
		}
	}
	// The longest goes first, so that a value which begins with another is hidden whole.
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	var pairs []string
	for _, form := range slices.Compact(forms) {
		pairs = append(pairs, form, mask)
	}
	return strings.NewReplacer(pairs...)
}
