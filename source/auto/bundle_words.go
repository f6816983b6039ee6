package auto

import (
	"regexp"
	"sync"

	"github.com/settle/settle/internal/sops"
)

type rewording struct {
	pattern *regexp.Regexp
	with    string
}

// rewordings replace the remedies that the owner of a bundle cannot follow, having no options and no keys.
var rewordings = sync.OnceValue(func() []rewording {
	reword := func(pattern, with string) rewording { return rewording{regexp.MustCompile(pattern), with} }
	return []rewording{
		reword(regexp.QuoteMeta(sops.ErrPackaged.Error())+"|"+regexp.QuoteMeta(sops.ErrEncrypted.Error()),
			"the file is encrypted with SOPS, and no keys are used here; give it decrypted, and keep secret values in a Secret"),
		reword(`, or helm\.Options\.Repo for a chart repository`, ", or name a chart if it is a chart repository"),
		reword(`set helm\.Options\.ReuseValues to keep them, or set helm\.Options\.ResetValues to drop them`, "add them to the values"),
		reword(`, and set helm\.Options\.ResetValues`, ""),
		reword(`add it to kudo\.Options\.Values`, "add it to the values"),
		reword(`put (\S+) in a folder, and name that with kudo\.Options\.Packages`, "add $1 to the source, and name it by its path"),
		reword(`set ApplyOptions\.Namespace to ("[^"]*")`, "patch in the namespace $1"),
	}
})

func forOwner(message string) string {
	for _, r := range rewordings() {
		message = r.pattern.ReplaceAllString(message, r.with)
	}
	return message
}
