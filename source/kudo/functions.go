package kudo

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/semver/v3"
	"github.com/Masterminds/sprig/v3"
	yamlv2 "go.yaml.in/yaml/v2"
)

// maxSequence bounds the lists of until and untilStep, whose length usually comes from a parameter.
const maxSequence = 1_000_000

// functions are KUDO's, which come from Sprig 2.22, and those that Sprig 3 added.
var functions = sync.OnceValue(func() template.FuncMap {
	all := sprig.TxtFuncMap()
	// A package learns nothing of the machine that renders it.
	for _, name := range []string{"env", "expandenv", "base", "dir", "clean", "ext", "isAbs", "osBase", "osDir", "osClean", "osExt", "osIsAbs"} {
		delete(all, name)
	}
	all["getHostByName"] = func(string) (string, error) {
		return "", errors.New("templates are rendered outside the cluster, and look up no names; use a parameter")
	}
	all["toYaml"] = func(value any) (string, error) {
		data, err := yamlv2.Marshal(value)
		return string(data), err
	}
	all["semverCompare"] = semverCompare
	all["until"] = func(count int) ([]int, error) {
		if count < 0 {
			return untilStep(0, count, -1)
		}
		return untilStep(0, count, 1)
	}
	all["untilStep"] = untilStep
	all["repeat"] = func(count int, text string) (string, error) {
		if count < 0 || len(text) > 0 && count > maxOutput/len(text) {
			return "", fmt.Errorf("the count is negative, or makes more than the limit of %d MiB", maxOutput>>20)
		}
		return strings.Repeat(text, count), nil
	}
	return all
})

func untilStep(start, stop, step int) ([]int, error) {
	values := []int{}
	for i := start; step > 0 && i < stop || step < 0 && i > stop; i += step {
		if len(values) == maxSequence {
			return nil, fmt.Errorf("counts further than the limit of %d", maxSequence)
		}
		values = append(values, i)
	}
	return values, nil
}

var caretOfZero = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\^\s*(v?0(?:\.[^\s,|]+)?)`) })

// semverCompare keeps Sprig 2's meaning of ^0.2.3, which is anything from there up to 1.0.0. Sprig 3 stops at 0.3.0.
func semverCompare(constraint, version string) (bool, error) {
	constraints, err := semver.NewConstraint(caretOfZero().ReplaceAllString(constraint, ">=$1, <1.0.0-0"))
	if err != nil {
		return false, err
	}
	parsed, err := semver.NewVersion(version)
	if err != nil {
		return false, err
	}
	// The upper bound names a pre-release only so that the constraint's own may match.
	if parsed.Prerelease() != "" && !strings.Contains(constraint, "-") {
		return false, nil
	}
	return constraints.Check(parsed), nil
}
