package instances_test

import (
	"fmt"

	"github.com/settle/settle/e2e/internal/scenario"
)

// database returns an OperatorVersion named db-VERSION. Each of its plans has the same steps:
//
//   - mark and unmark create and delete the ConfigMap INSTANCE-mark-PLAN, by which the plan's runs are counted
//   - gate applies INSTANCE-gate-PLAN. If HOLD names the plan, that is ready only once a test has opened it, and failed once it has broken it
//   - config applies INSTANCE-config, which has the parameters
func database(version string) string {
	const plan = `{strategy: serial, phases: [{name: main, strategy: serial, steps: [
      {name: mark, tasks: [mark]}, {name: unmark, tasks: [unmark]}, {name: gate, tasks: [gate]}, {name: config, tasks: [config]}]}]}`
	return fmt.Sprintf(`apiVersion: kudo.dev/v1beta1
kind: OperatorVersion
metadata: {name: db-%s}
status: {}
spec:
  operator: {kind: Operator, name: db}
  version: %[1]s
  parameters:
  - {name: NOTE, default: none, required: true}
  - {name: COLOUR, default: red, trigger: paint}
  - {name: SIZE, default: small, immutable: true}
  - {name: COUNT, default: "1", value-type: integer}
  - {name: TARGET, default: disk, trigger: backup}
  - {name: HOLD, value-type: array, default: "[]\n"}
  tasks:
  - {name: mark, kind: Apply, spec: {resources: [mark.yaml]}}
  - {name: unmark, kind: Delete, spec: {resources: [mark.yaml]}}
  - {name: gate, kind: Apply, spec: {resources: [gate.yaml]}}
  - {name: config, kind: Apply, spec: {resources: [config.yaml]}}
  plans:
    deploy: %[2]s
    update: %[2]s
    upgrade: %[2]s
    paint: %[2]s
    backup: %[2]s
    cleanup: %[2]s
  templates:
    mark.yaml: |
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: {{ .Name }}-mark-{{ .PlanName }}
    gate.yaml: |
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: {{ .Name }}-gate-{{ .PlanName }}
        {{- if has .PlanName .Params.HOLD }}
        annotations:
          settle.dev/ready-when: self.?data.?state.orValue('') == 'open'
          settle.dev/failed-when: self.?data.?state.orValue('') == 'broken'
        {{- end }}
    config.yaml: |
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: {{ .Name }}-config
      data:
        value: "{{ .OperatorVersion }} {{ .Params.SIZE }} {{ .Params.COLOUR }} {{ .Params.NOTE }}"
`, version, plan)
}

// withConfig returns db-1.0.0 with another template for its last step.
func withConfig(template string) string {
	return scenario.Merged(database("1.0.0"), fmt.Sprintf("spec: {templates: {config.yaml: %q}}", template))
}

// shop is an OperatorVersion that has db-1.0.0 as its child, as the client writes it.
const shop = `apiVersion: kudo.dev/v1beta1
kind: OperatorVersion
metadata: {name: shop-1.0.0}
spec:
  operator: {kind: Operator, name: shop}
  version: 1.0.0
  parameters:
  - {name: THEME, default: green}
  tasks:
  - {name: db, kind: KudoOperator, spec: {package: db, operatorVersion: 1.0.0, parameterFile: db.yaml}}
  plans:
    deploy: {strategy: serial, phases: [{name: main, strategy: serial, steps: [{name: db, tasks: [db]}]}]}
  templates:
    db.yaml: "COLOUR: {{ .Params.THEME }}"
`
