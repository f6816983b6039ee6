package journal

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/settle/settle/internal/text"
)

// Shorter values match ordinary words and numbers, which would give them away rather than hide them.
const shortestSecret = 4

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
	var pairs []string
	for _, form := range text.SecretForms(slices.DeleteFunc(slices.Collect(maps.Keys(secrets)), isShort)) {
		pairs = append(pairs, form, text.Hidden)
	}
	return strings.NewReplacer(pairs...)
}

func isShort(secret string) bool { return len(strings.TrimSpace(secret)) < shortestSecret }
