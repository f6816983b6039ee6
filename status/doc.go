// Package status decides whether a Kubernetes object is ready, and says why when it is not.
//
// A [Rule] is a pure function from a [Subject], which is an object and what is known about it, to a
// [Verdict]. Rules never read a cluster, so the same ones judge the answer to a write, every watch
// event and saved files. A [Registry] holds the rules for Kubernetes' own kinds and takes more;
// custom resources with no rule are judged by [Convention].
//
// A rule reports each [Trouble] as soon as it sees it, with a [Class] that says how sure it is that the
// trouble is fatal. How long to put up with it is the caller's decision.
//
// To judge saved objects, use [Registry.Check]. To wait for live ones, use package settle.
package status
