package remote

import (
	"regexp"
	"strings"

	"github.com/settle/settle/internal/fault"
	"github.com/settle/settle/internal/text"
)

var (
	remedies = strings.NewReplacer(
		"check the credentials, in the URL or from helm repo add", "check the credentials",
		"use https, or helm.Options.PlainHTTP for a chart repository", "use https",
		", so choose one with helm.Options.Version", "",
		"helm.Options.Version", "the version",
	)
	loginRemedy = regexp.MustCompile(`check the name, or run helm registry login \S+`)
)

// explain words a download's error for someone who has neither this machine nor its options.
// It also masks the credentials, which a server's answer may repeat.
func explain(err error, as Credentials) error {
	masker := text.NewMasker([]string{as.Password, as.Token})
	return fault.Reword(err, func(message string) string {
		message = loginRemedy.ReplaceAllString(remedies.Replace(message), "check the name and the credentials")
		return text.Line(masker.Mask(message))
	})
}
