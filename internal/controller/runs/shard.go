package runs

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ShardLabel gives an object to the controller that was started with its value.
const ShardLabel = "settle.dev/shard"

// Shard is the part of a cluster's objects that one controller runs. The empty one has those with no label.
//
// Every controller caches all objects, and asks this of each, as an App may need one of another shard.
type Shard string

// Has reports whether the object is this shard's.
func (s Shard) Has(object metav1.Object) bool { return object.GetLabels()[ShardLabel] == string(s) }
