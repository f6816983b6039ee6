package main

import (
	"context"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
)

// largestValue leaves a ConfigMap or a Secret within the server's 1 MiB.
const largestValue = 1_000_000

// memory measures the peaks for large input. Its text is random, so that the record cannot compress it away.
func (b *bench) memory(ctx context.Context) error {
	large := func(kind string) []object {
		return repeat(30, func(i int) object {
			return newObject("v1", kind, fmt.Sprint("large", i), fmt.Sprintf(`,"data":{"a":%q}`, randomText(largestValue)))
		})
	}
	_, err := b.hold(ctx, min(b.runs, 3), []tool{b.settle},
		race{title: "30 ConfigMaps of 1 MB", objects: always(large("ConfigMap"))},
		race{title: "30 Secrets of 1 MB", objects: always(large("Secret"))},
	)
	if err != nil {
		return err
	}

	render := tool{name: "settle", commands: func(string, []object) [][]string {
		return [][]string{{b.binary, "render", "-f", "app.yaml"}}
	}}
	offline := &testbed{folder: b.folder}
	fmt.Printf("\n%-40s %8s %6s\n", "rendering 100 MB of YAML", "time", "MB")
	for _, shape := range []struct {
		title                    string
		objects, keys, valueSize int
	}{
		{"100 ConfigMaps of 1 MB", 100, 1, largestValue},
		{"10,000 ConfigMaps of 10 kB", 10_000, 10, 1000},
		{"100,000 ConfigMaps of 1 kB", 100_000, 10, 84},
	} {
		objects := repeat(shape.objects, func(i int) object { return yamlConfigMap(fmt.Sprint("config", i), shape.keys, shape.valueSize) })
		s, err := offline.deploy(ctx, render, "", objects)
		if err != nil {
			return err
		}
		fmt.Printf("%-40s %7.2fs %6d\n", shape.title, s.took.Seconds(), s.megabytes)
	}
	return nil
}

// yamlConfigMap is for files only: it lacks what the floor would need.
func yamlConfigMap(name string, keys, valueSize int) object {
	var text strings.Builder
	fmt.Fprintf(&text, "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\ndata:", name)
	for key := range keys {
		fmt.Fprintf(&text, "\n  key%d: %s", key, randomText(valueSize))
	}
	return object{json: text.String()}
}

// randomText is base64, so that it also serves in a Secret.
func randomText(size int) string {
	data := make([]byte, base64.StdEncoding.DecodedLen(size))
	for i := range data {
		data[i] = rand.N[byte](255)
	}
	return base64.StdEncoding.EncodeToString(data)
}
