package status

import "k8s.io/apimachinery/pkg/runtime/schema"

func builtinRules() map[schema.GroupKind]Rule { return map[schema.GroupKind]Rule{} }
