package helm

import (
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"
)

// dropRepeatedKeys returns the document as JSON in which the last of each repeated key stands,
// and the paths of those keys. It returns no keys for a document that has other faults.
func dropRepeatedKeys(document string) (mended []byte, keys []string) {
	var root yaml.Node
	if yaml.Unmarshal([]byte(document), &root) != nil {
		return nil, nil
	}
	if keys = repeatedKeys(&root, ""); len(keys) == 0 {
		return nil, nil
	}
	mended, err := sigsyaml.YAMLToJSON([]byte(document))
	if err != nil {
		return nil, nil
	}
	slices.Sort(keys)
	return mended, slices.Compact(keys)
}

func repeatedKeys(node *yaml.Node, path string) []string {
	var keys []string
	seen := map[string]bool{}
	for i, child := range node.Content {
		switch {
		case node.Kind == yaml.DocumentNode:
			keys = repeatedKeys(child, path)
		case node.Kind == yaml.SequenceNode:
			keys = append(keys, repeatedKeys(child, path+"["+strconv.Itoa(i)+"]")...)
		case i%2 == 1:
			key := path + "." + node.Content[i-1].Value
			if seen[key] {
				keys = append(keys, key)
			}
			seen[key] = true
			keys = append(keys, repeatedKeys(child, key)...)
		}
	}
	return keys
}
