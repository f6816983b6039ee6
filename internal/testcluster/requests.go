package testcluster

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Request is a request that reached a Proxy.
type Request struct {
	Method string
	Path   string
	Query  url.Values
	// As is the user whom the request impersonates, if any.
	As string
}

// IsWrite tells whether the request asks for a change. A dry run does not, nor does a question about the user.
func (r Request) IsWrite() bool {
	if strings.Contains(r.Path, ".k8s.io/v1/selfsubject") {
		return false
	}
	return slices.Contains([]string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}, r.Method) && !r.Query.Has("dryRun")
}

// IsWatch tells whether the request opens a watch.
func (r Request) IsWatch() bool {
	return r.Query.Get("watch") == "true" || r.Query.Get("watch") == "1"
}

// IsDiscovery tells whether the request is about the API and not a resource: its groups, version or schemas.
func (r Request) IsDiscovery() bool {
	switch parts := strings.Split(strings.Trim(r.Path, "/"), "/"); parts[0] {
	case "api":
		return len(parts) <= 2
	case "apis":
		return len(parts) <= 3
	default:
		return true
	}
}

func (r Request) String() string {
	return r.Method + " " + (&url.URL{Path: r.Path, RawQuery: r.Query.Encode()}).String()
}

// Requests is a list of requests. It prints one a line.
type Requests []Request

// Where returns the requests that match.
func (rs Requests) Where(match func(Request) bool) Requests {
	return slices.DeleteFunc(slices.Clone(rs), func(r Request) bool { return !match(r) })
}

// Writes returns the requests that ask for a change.
func (rs Requests) Writes() Requests { return rs.Where(Request.IsWrite) }

// Watches returns the requests that open a watch.
func (rs Requests) Watches() Requests { return rs.Where(Request.IsWatch) }

// Discovery returns the requests that are about the API itself.
func (rs Requests) Discovery() Requests { return rs.Where(Request.IsDiscovery) }

func (rs Requests) String() string {
	var lines strings.Builder
	for _, r := range rs {
		lines.WriteString(r.String() + "\n")
	}
	return lines.String()
}
