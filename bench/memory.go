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
	_, err := b.hold(ctx, min(b.runs, 3), []tool{b.settle},
		race{title: "30 ConfigMaps of 1 MB", objects: always(largeObjects("ConfigMap", 30))},
		race{title: "30 Secrets of 1 MB", objects: always(largeObjects("Secret", 30))},
	)
	if err != nil {
		return err
	}

	render := tool{name: "settle", commands: func(string, []object) [][]string {
		return [][]string{{b.binary, "render", "-f", "app.yaml"}}
	}}
	offline := &testbed{folder: b.folder}
	fmt.Printf("\n%-40s %8s %6s\n", "rendering 100 MB", "time", "MB")
	for _, shape := range []struct {
		title   string
		objects func() []object
	}{
		{"100 ConfigMaps of 1 MB", func() []object { return yamlConfigMaps(100, 1, largestValue) }},
		{"the same, as one List in JSON", func() []object { return jsonList(largeObjects("ConfigMap", 100)) }},
		{"the same, as one List in YAML", func() []object { return yamlList(yamlConfigMaps(100, 1, largestValue)) }},
		{"10,000 ConfigMaps of 10 kB", func() []object { return yamlConfigMaps(10_000, 10, 1000) }},
		{"100,000 ConfigMaps of 1 kB", func() []object { return yamlConfigMaps(100_000, 10, 84) }},
	} {
		s, err := offline.deploy(ctx, render, "", shape.objects())
		if err != nil {
			return err
		}
		fmt.Printf("%-40s %7.2fs %6d\n", shape.title, s.took.Seconds(), s.megabytes)
	}
	return nil
}

func largeObjects(kind string, count int) []object {
	return repeat(count, func(i int) object {
		return newObject("v1", kind, fmt.Sprint("large", i), fmt.Sprintf(`,"data":{"a":%q}`, randomText(largestValue)))
	})
}

// yamlConfigMaps is for files only, like the lists below: they lack what the floor would need.
func yamlConfigMaps(count, keys, valueSize int) []object {
	return repeat(count, func(i int) object {
		var text strings.Builder
		fmt.Fprintf(&text, "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: config%d\ndata:", i)
		for key := range keys {
			fmt.Fprintf(&text, "\n  key%d: %s", key, randomText(valueSize))
		}
		return object{json: text.String()}
	})
}

func jsonList(items []object) []object {
	var texts []string
	for _, item := range items {
		texts = append(texts, item.json)
	}
	return []object{{json: `{"apiVersion":"v1","kind":"List","items":[` + strings.Join(texts, ",") + "]}"}}
}

func yamlList(items []object) []object {
	var text strings.Builder
	text.WriteString("apiVersion: v1\nkind: List\nitems:")
	for _, item := range items {
		text.WriteString("\n- " + strings.ReplaceAll(item.json, "\n", "\n  "))
	}
	return []object{{json: text.String()}}
}

// randomText is base64, so that it also serves in a Secret.
func randomText(size int) string {
	data := make([]byte, base64.StdEncoding.DecodedLen(size))
	for i := range data {
		data[i] = rand.N[byte](255)
	}
	return base64.StdEncoding.EncodeToString(data)
}
