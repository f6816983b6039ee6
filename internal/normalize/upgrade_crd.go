package normalize

import (
	"maps"
	"reflect"
	"slices"
	"strings"
)

const (
	preserveUnknown = "x-kubernetes-preserve-unknown-fields"
	intOrString     = "x-kubernetes-int-or-string"
)

func convertCRD(c *conversion) {
	spec := ensureMap(c.root, "spec")
	setDefault(spec, "scope", "Namespaced")
	if len(listAt(spec, "versions")) == 0 {
		if stringAt(spec, "version") == "" {
			c.refusef("it names no version")
		}
		spec["versions"] = []any{fields{"name": spec["version"], "served": true, "storage": true}}
	}
	pruned := spec["preserveUnknownFields"] == false
	for _, version := range mapsAt(spec, "versions") {
		for shared, own := range map[string]string{"validation": "schema", "subresources": "subresources", "additionalPrinterColumns": "additionalPrinterColumns"} {
			if spec[shared] != nil {
				setDefault(version, own, deepCopy(spec[shared]))
			}
		}
		for _, column := range mapsAt(version, "additionalPrinterColumns") {
			move(column, "JSONPath", column, "jsonPath")
		}
		// A CRD that asked for pruning already had to have a structural schema.
		if !pruned {
			c.convertRootSchema(ensureMap(version, "schema", "openAPIV3Schema"))
			c.notef("its resources keep unknown fields, as before")
		}
	}
	for _, key := range []string{"version", "validation", "subresources", "additionalPrinterColumns", "preserveUnknownFields"} {
		delete(spec, key)
	}

	if conversion := mapAt(spec, "conversion"); conversion["strategy"] == "Webhook" {
		webhook := ensureMap(conversion, "webhook")
		move(conversion, "webhookClientConfig", webhook, "clientConfig")
		move(conversion, "conversionReviewVersions", webhook, "conversionReviewVersions")
		c.keepDefault(webhook, "conversionReviewVersions", []any{"v1beta1"})
	}

	if group := "." + stringAt(spec, "group"); strings.HasSuffix(group, ".k8s.io") || strings.HasSuffix(group, ".kubernetes.io") {
		if setDefault(ensureMap(c.root, "metadata", "annotations"), "api-approved.kubernetes.io", "unapproved, converted from v1beta1") {
			c.notef("marked as unapproved, as its group is reserved for Kubernetes")
		}
	}
}

// convertRootSchema makes a schema structural, as v1 demands, without changing what it accepts.
func (c *conversion) convertRootSchema(root fields) {
	setDefault(root, "type", "object")
	c.convertSchema(root, path{"openAPIV3Schema"})

	properties := mapAt(root, "properties")
	for _, key := range []string{"apiVersion", "kind"} {
		if schema := mapAt(properties, key); schema != nil {
			setDefault(schema, "type", "string")
			delete(schema, preserveUnknown)
		}
	}
	metadata := mapAt(properties, "metadata")
	if metadata == nil {
		return
	}
	// The server owns the schema of metadata, and lets a CRD add rules for names alone.
	rules := mapAt(metadata, "properties")
	properties["metadata"] = fields{"type": "object"}
	for _, key := range []string{"name", "generateName"} {
		if rule := mapAt(rules, key); rule != nil {
			ensureMap(properties, "metadata", "properties")[key] = rule
		}
		delete(rules, key)
	}
	if constrains(metadata) {
		c.refusef("its schema restricts metadata other than the name")
	}
}

// constrains reports whether a schema does more than describe fields and their types.
func constrains(schema fields) bool {
	for key, value := range schema {
		switch key {
		case "type", "description", "format", preserveUnknown, intOrString:
		case "properties":
			for _, property := range mapAt(value) {
				if constrains(mapAt(property)) {
					return true
				}
			}
		case "items", "additionalProperties":
			if constrains(mapAt(value)) {
				return true
			}
		default:
			return true
		}
	}
	return false
}

func (c *conversion) convertSchema(schema fields, at path) {
	if schema == nil {
		return
	}
	for _, key := range []string{"anyOf", "oneOf"} {
		if schema["type"] == nil && isIntOrString(listAt(schema, key)) {
			delete(schema, key)
			schema[intOrString] = true
		}
	}
	c.declareAlternatives(schema, schema, at)

	// Pruning starts again below every declared property, so each level must opt out.
	switch {
	case schema["type"] == "array":
		setDefault(schema, "items", fields{})
	case schema[intOrString] == true:
	case schema["type"] == nil, schema["type"] == "object" && mapAt(schema, "additionalProperties") == nil:
		schema[preserveUnknown] = true
	}
	if schema["additionalProperties"] == true {
		delete(schema, "additionalProperties")
	}

	properties := mapAt(schema, "properties")
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		c.convertSchema(ensureMap(properties, name), at.to(name))
	}
	c.convertSchema(mapAt(schema, "items"), at.to("items"))
	c.convertSchema(mapAt(schema, "additionalProperties"), at.to("additionalProperties"))
}

func isIntOrString(alternatives []any) bool {
	integer, text := fields{"type": "integer"}, fields{"type": "string"}
	return reflect.DeepEqual(alternatives, []any{integer, text}) || reflect.DeepEqual(alternatives, []any{text, integer})
}

// declareAlternatives obeys the rules for allOf, anyOf, oneOf and not: they may only check values,
// and only of fields that the schema around them declares.
func (c *conversion) declareAlternatives(within, schema fields, at path) {
	alternatives := slices.Concat(mapsAt(within, "allOf"), mapsAt(within, "anyOf"), mapsAt(within, "oneOf"))
	if not := mapAt(within, "not"); not != nil {
		alternatives = append(alternatives, not)
	}
	for _, alternative := range alternatives {
		c.declareAlternative(alternative, schema, at)
	}
}

func (c *conversion) declareAlternative(alternative, schema fields, at path) {
	delete(alternative, "description")
	delete(alternative, "title")
	if alternative["type"] == schema["type"] {
		delete(alternative, "type")
	}
	for _, key := range []string{"type", "additionalProperties", "default", "nullable"} {
		if alternative[key] != nil {
			c.refusef("%s sets %s within allOf, anyOf, oneOf or not, which a structural schema forbids", at, key)
		}
	}
	properties := mapAt(alternative, "properties")
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		c.declareAlternative(mapAt(properties, name), ensureMap(schema, "properties", name), at.to(name))
	}
	if items := mapAt(alternative, "items"); items != nil {
		c.declareAlternative(items, ensureMap(schema, "items"), at.to("items"))
	}
	c.declareAlternatives(alternative, schema, at)
}
