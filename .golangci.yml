version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
  exclusions:
    rules:
      - path: backend/internal/gpu/driver/webgpu/
        text: dupSubExpr # cgo writes 0 == 0 into a call that is given an address
      - path: backend/internal/gpu/driver/vulkan/vk/
        text: comment on exported type # Vulkan's specification explains each
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
run:
  allow-parallel-runners: true
