package manifest_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/settle/settle/internal/textfile"
	"github.com/settle/settle/manifest"
)

// object takes three lines.
func object(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\n"
}

func jsonObject(name string) string {
	return `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "` + name + `"}}`
}

// summary reads "a:1 b:5".
func summary(objects []manifest.Object) string {
	var words []string
	for _, o := range objects {
		words = append(words, fmt.Sprintf("%s%s:%d", o.GetName(), o.GetGenerateName(), o.Origin.Line))
	}
	return strings.Join(words, " ")
}

func TestFormsOfInput(t *testing.T) {
	a, b, ja, jb := object("a"), object("b"), jsonObject("a"), jsonObject("b")
	for name, test := range map[string]struct{ text, want string }{
		"nothing":             {"", ""},
		"empty documents":     {"---\n# off\n---\n---\nnull\n---\n{}\n---\n[]\n---\n" + a + "---", "a:11"},
		"separators":          {a + "--- # next\n" + b + "---#next\n" + a + "--- \t\n" + b, "a:1 b:5 a:9 b:13"},
		"end markers":         {"%YAML 1.2\n---\n" + a + "...\n" + b, "a:3 b:7"},
		"beside a separator":  {"--- " + ja + "\n--- !!map\n" + b, "a:1 b:2"},
		"joined with cat":     {"\uFEFF" + a + "\uFEFF---\n\uFEFF" + b, "a:1 b:5"},
		"dashes in a value":   {a + "data:\n  x: |\n    ---\n    y\n", "a:1"},
		"indented":            {"  apiVersion: v1\n  kind: Pod\n  metadata: {name: a}", "a:1"},
		"generateName":        {"apiVersion: v1\nkind: Pod\nmetadata: {generateName: a-}", "a-:1"},
		"flow style":          {"{apiVersion: v1, kind: Pod, metadata: {name: a}}", "a:1"},
		"JSON stream":         {ja + "\n\n" + jb + ja, "a:1 b:3 a:3"},
		"JSON array":          {"[\n\t" + ja + ",\n\t" + jb + "\n]", "a:2 b:3"},
		"JSON documents":      {"---\n" + ja + "\n---\n# b\n" + jb + "\n# end\n", "a:2 b:5"},
		"JSON trailing comma": {"[" + ja + ",]", "a:1"},
		"JSON List":           {"\n{\"apiVersion\": \"v1\",\n\"items\": [\n" + ja + ",\n" + jb + "], \"kind\": \"List\"}", "a:4 b:5"},
		"JSON with an emoji":  {"[\n" + jsonObject(`a\ud83d\ude00`) + ",\n" + jb + "]", "a😀:2 b:3"},
		"nested lists":        {"kind: List\nitems:\n- " + ja + "\n- kind: ConfigMapList\n  items:\n  - " + jb, "a:3 b:6"},
		"empty lists":         {"kind: List\n---\nkind: RoleList\nitems:\n---\nkind: List\nitems: []", ""},
		"the server's list":   {"apiVersion: v1\nkind: PodList\nitems:\n- metadata: {name: a}", "a:4"},
		"named like a list":   {"apiVersion: x.io/v1\nkind: AllowList\nmetadata: {name: a}\nitems: [{kind: User}]", "a:1"},
		"list without items":  {"apiVersion: x.io/v1\nkind: AllowList\nmetadata: {name: a}", "a:1"},
		"merged key replaced": {a + "x: &x {a: 1}\nz: {<<: *x, a: 2}", "a:1"},
	} {
		t.Run(name, func(t *testing.T) {
			objects, err := manifest.Parse("f", []byte(test.text))
			if got := summary(objects); err != nil || got != test.want {
				t.Errorf("got %q, %v; want %q", got, err, test.want)
			}
		})
	}
}

func TestEncodingsAndLineEnds(t *testing.T) {
	text := object("a") + "data:\n  x: |\n    é😀\n    two\n"
	forms := map[string][]byte{
		"BOM":           []byte("\uFEFF" + text),
		"CRLF":          []byte(strings.ReplaceAll(text, "\n", "\r\n")),
		"CR":            []byte(strings.ReplaceAll(text, "\n", "\r")),
		"no last break": []byte(strings.TrimSuffix(text, "\n")),
	}
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		for _, mark := range []string{"", "\uFEFF"} {
			runes := []rune(mark + text)
			forms[fmt.Sprintf("UTF-16 %s %q", order, mark)], _ = binary.Append(nil, order, utf16.Encode(runes))
			forms[fmt.Sprintf("UTF-32 %s %q", order, mark)], _ = binary.Append(nil, order, runes)
		}
	}
	for name, data := range forms {
		objects, err := manifest.Parse("f", data)
		if err != nil || len(objects) != 1 || !reflect.DeepEqual(objects[0].Object["data"], map[string]any{"x": "é😀\ntwo\n"}) {
			t.Errorf("%s: got %v, %v", name, objects, err)
		}
	}
	for _, damaged := range []string{"a\n\xe9", "\xff\xfe\n\x00a", "\xff\xfe\n\x00\x00\xd8a\x00"} {
		if _, err := textfile.ToUTF8([]byte(damaged)); err == nil || !strings.HasPrefix(err.Error(), "line 2: the text is not valid UTF-") {
			t.Errorf("%q: got %v", damaged, err)
		}
	}
}

func aliasBomb(levels int) string {
	text := "x0: &x0 [a, a, a, a, a, a, a, a]\n"
	for i := 1; i <= levels; i++ {
		text += fmt.Sprintf("x%d: &x%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*x%d,", i-1), 8))
	}
	return text
}

func TestFaults(t *testing.T) {
	a := object("a")
	deep := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	for name, test := range map[string]struct{ text, want string }{
		"tab":                        {a + "data:\n\tx: hunter2", "f:5: invalid YAML: found character that cannot start any token; indent with spaces"},
		"indentation":                {a + "data:\n    a: b\n    c: d\n  x: hunter2\nmore: 1", "f:7: invalid YAML"},
		"open quote":                 {a + "x: \"hunter2\nz: 1\nzz: 2", "f:4: invalid YAML: found unexpected end of stream; close the quote"},
		"first line":                 {"a: hunter2: b\nc: d", "f:1: invalid YAML: mapping values"},
		"unknown alias":              {a + "x: *hunter2\nz: 1", "f:4: invalid YAML: an alias names no"},
		"control character":          {a + "x: hunter2\x1b\nz: 1", "f:4: invalid YAML: control characters"},
		"wrong tag":                  {a + "x: !!int hunter2", "f:4: the value has no JSON form"},
		"value taken for a tag":      {a + "x: !hunter2", "f:4: a value that begins with ! is read as a tag"},
		"infinity":                   {a + "x: .inf", "f:4: the value has no JSON form"},
		"template":                   {a + "x: {{ hunter2 }}", "f:4: {{ }} looks like a template"},
		"bad merge":                  {a + "<<: hunter2", "f:4: << merges only"},
		"null key":                   {a + "~: hunter2", "f:4: a key must be"},
		"repeated key":               {"---\n" + a + "x: hunter2\nx: hunter2", `f:6: the key "x" repeats that on line 5`},
		"repeated as JSON":           {a + "on: 1\n'true': 2", `f:5: the key "true" repeats`},
		"no separator":               {a + a, `put "---" between`},
		"repeated JSON key":          {"\n{\"a\": [{\"x\": 1,\n\"x\": \"hunter2\"}]}", `f:3: the key "x" repeats that on line 2`},
		"broken JSON":                {"{\"a\": 1,\n\"b\": 2\n\"c\": \"hunter2\"}", "f:3: invalid JSON"},
		"broken stream":              {"{\"kind\": \"List\"}\n{\"kind\": \"List\"}\n{\"a\":\n\"hunter2", "f:4: invalid JSON"},
		"text after a map":           {"{kind: List}\nhunter2", "f:2: invalid YAML"},
		"prose":                      {"hunter2", "f:1: not a Kubernetes object"},
		"values file":                {"password: hunter2", "f:1: not a Kubernetes object"},
		"no kind":                    {"apiVersion: v1\nKind: Pod\nmetadata: {name: a}", `f:1: kind is missing; write "kind", not "Kind"`},
		"no name":                    {"apiVersion: v1\nkind: Pod\nmetadata: {}", "f:3: metadata.name is missing"},
		"bad apiVersion":             {"apiVersion: a/b/c\nkind: Pod\nmetadata: {name: a}", "f:1: apiVersion must be"},
		"number namespace":           {"apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n  namespace: 7", "f:5: metadata.namespace must be a string"},
		"Markdown":                   {"```yaml\n" + a + "```", "remove the Markdown fence"},
		"no-break space":             {"apiVersion:\u00a0v1\nkind: Pod", "no-break spaces"},
		"JSON with a comment":        {"// note\n{\n\"a\": 1}", "a comment begins with #"},
		"kind with a space":          {"apiVersion: v1\nkind: 'Pod '\nmetadata: {name: a}", `f:2: kind "Pod " can hold only`},
		"list in lower case":         {"apiVersion: v1\nkind: list\nitems: []", "a list needs a kind"},
		"anchor of another document": {"kind: &k List\n---\nkind: *k", "f:3: invalid YAML: an alias names no"},
		"kustomization":              {"apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization", "give its folder"},
		"Latin-1":                    {a + "x: hunter2\xe9", "f:4: the text is not valid UTF-8"},
		"deep YAML":                  {a + "x: " + deep(manifest.MaxDepth), "f:4: nested deeper"},
		"very deep YAML":             {deep(100_000), "nested deeper"},
		"deep JSON":                  {`{"x":` + deep(manifest.MaxDepth) + "}", "nested deeper"},
		"very deep JSON":             {`{"x":` + deep(100_000) + "}", "nested deeper"},
		"alias bomb":                 {a + aliasBomb(40), "f:5: the file's aliases expand past"},
		"deep through an alias":      {a + "x: &x " + deep(manifest.MaxDepth-1) + "\nz: [*x]", "f:5: nested deeper"},
		"almost all aliases":         {a + aliasBomb(4), "f:1: kubectl could not read this document either"},
		"hidden separator":           {a + "x: 1\u2028---\u2028" + a, "f:1: a \"---\" follows"},
		"alias cycle":                {a + "x: &x {<<: *x}", "f:4: an alias refers"},
	} {
		t.Run(name, func(t *testing.T) {
			objects, err := manifest.Parse("f", []byte(test.text))
			if _, typed := errors.AsType[*manifest.Error](err); !typed || len(objects) > 0 || !strings.Contains(err.Error(), test.want) {
				t.Fatalf("got %q, %v; want %q", summary(objects), err, test.want)
			}
			if strings.Contains(err.Error(), "hunter") {
				t.Errorf("the error quotes a value: %v", err)
			}
		})
	}
}

func TestAliasLimitIsForTheWholeFile(t *testing.T) {
	one := object("a") + "x: &x " + strings.Repeat("a", 1<<16) + "\nz: [" + strings.Repeat("*x,", 600) + "]\n---\n"
	if _, err := manifest.Parse("f", []byte(one)); err != nil {
		t.Fatal(err)
	}
	if _, err := manifest.Parse("f", []byte(one+one)); err == nil || !strings.Contains(err.Error(), "aliases expand") {
		t.Errorf("got %v", err)
	}
}

func TestFaultsComeTogetherBesideSoundObjects(t *testing.T) {
	objects, err := manifest.Parse("f", []byte("x: 'open\n---\n"+object("a")+"---\nkind: Pod\n---\n"+object("b")))
	var lines []int
	for _, fault := range err.(interface{ Unwrap() []error }).Unwrap() {
		located, _ := errors.AsType[*manifest.Error](fault)
		lines = append(lines, located.Origin.Line)
	}
	if summary(objects) != "a:3 b:9" || !reflect.DeepEqual(lines, []int{1, 7, 7}) {
		t.Errorf("got %q and %v", summary(objects), err)
	}
}

func TestOriginOf(t *testing.T) {
	objects, err := manifest.Parse("f", []byte(object("a")+`---
kind: List
items:
- apiVersion: v1
  kind: Pod
  metadata: {name: b}
  spec:
    containers:
    - name: one
    - name: two
      image: x
---
{"apiVersion": "v1", "kind": "Pod",
	"metadata": {
		"name": "c"}}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		object manifest.Object
		path   string
		want   int
	}{
		{objects[0], "kind", 2},
		{objects[1].Clone(), "spec containers 1 image", 14},
		{objects[1], "spec containers 0 absent", 12},
		{objects[2], "metadata name", 18},
		{manifest.Object{Unstructured: objects[0].Unstructured, Origin: manifest.Origin{Line: 9}}, "kind", 9},
	} {
		if got := test.object.OriginOf(strings.Fields(test.path)...); got.Line != test.want {
			t.Errorf("%s: got line %d, want %d", test.path, got.Line, test.want)
		}
	}
}

func TestOriginOfAFieldAfterLongValuesOnceTheDataIsReused(t *testing.T) {
	long := strings.Repeat(`a\"\\`, 10000)
	for name, text := range map[string]string{
		"YAML":        "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nlong: " + long + "\nlast: x",
		"short YAML":  "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nlong: a\nlast: x",
		"JSON":        `{"apiVersion": "v1",` + "\n" + `"kind": "Pod",` + "\n" + `"metadata": {"name": "a"},` + "\n" + `"long": "` + long + `",` + "\n" + `"last": "x"}`,
		"nearly JSON": `{"apiVersion": "v1",` + "\n" + `"kind": "Pod",` + "\n" + `"metadata": {"name": "a"},` + "\n" + `"long": "` + long + `",` + "\n" + `"last": "x",}`,
	} {
		data := []byte(text)
		objects, err := manifest.Parse("f", data)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		clear(data)
		if got := objects[0].OriginOf("last").Line; got != 5 || objects[0].Object["long"] == "" {
			t.Errorf("%s: got line %d and the value %.10q, want line 5 and the value whole", name, got, objects[0].Object["long"])
		}
	}
}

func BenchmarkParse(b *testing.B) {
	for format, document := range map[string]string{
		"yaml": "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n  namespace: shop\ndata:\n  key: value\n",
		"json": "---\n" + `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"settings","namespace":"shop"},"data":{"key":"value"}}` + "\n",
	} {
		for _, n := range []int{500, 5000} {
			data := []byte(strings.Repeat(document, n))
			b.Run(fmt.Sprintf("%s/%d", format, n), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if _, err := manifest.Parse("f", data); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
