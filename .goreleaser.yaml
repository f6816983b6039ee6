# Build the archives into dist/, and the controller's images and chart into build/, without publishing:
# goreleaser release --snapshot --clean
version: 2
project_name: settle

before:
  hooks:
    - .ci/package-chart {{ .Version }}

builds:
  - &build
    id: settle
    main: ./cmd/settle
    binary: settle
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags:
      - -s -w -X github.com/settle/settle/internal/version.stamp=v{{ .Version }}
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *build
    id: settle-controller
    main: ./cmd/settle-controller
    binary: settle-controller
    goos: [linux]
    hooks:
      post:
        - cmd: .ci/image/build {{ .Version }} "{{ .Path }}"
          env: ["GOARCH={{ .Arch }}"]

archives:
  - id: settle
    ids: [settle]
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      - examples
  - id: settle-controller
    ids: [settle-controller]
    name_template: settle-controller_{{ .Version }}_{{ .Os }}_{{ .Arch }}
    formats: [tar.gz]
    files:
      - LICENSE

checksum:
  name_template: checksums.txt
  extra_files: &controller
    - glob: build/settle-controller-{{ .Version }}.tgz
    - glob: build/settle-controller_{{ .Version }}_image_*.tar

release:
  extra_files: *controller
