# Build the archives into dist/ without publishing: goreleaser release --snapshot --clean
version: 2
project_name: settle

builds:
  - main: ./cmd/settle
    binary: settle
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags:
      - -s -w -X github.com/settle/settle/internal/version.stamp=v{{ .Version }}
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      - examples

checksum:
  name_template: checksums.txt
