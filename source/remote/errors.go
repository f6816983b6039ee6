package remote

import (
	"regexp"
	"strings"

	"github.com/settle/settle/internal/text"
)

// fetchError is a download's error in words for someone who has neither this machine nor its options.
type fetchError struct {
	message string
	cause   error
}

func (e *fetchError) Error() string { return e.message }

func (e *fetchError) Unwrap() error { return e.cause }

var (
	remedies = strings.NewReplacer(
		"check the credentials, in the URL or from helm repo add", "check the credentials",
		"use https, or helm.Options.PlainHTTP for a chart repository", "use https",
		", so choose one with helm.Options.Version", "",
		"helm.Options.Version", "the version",
	)
	loginRemedy = regexp.MustCompile(`check the name, or run helm registry login \S+`)
)

// explain also masks the credentials, which a server's answer may repeat.
func explain(err error, as Credentials) error {
	message := loginRemedy.ReplaceAllString(remedies.Replace(err.Error()), "check the name and the credentials")
	message = text.NewMasker([]string{as.Password, as.Token}).Mask(message)
	return &fetchError{message: text.Line(message), cause: err}
}
