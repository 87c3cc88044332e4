package webgpu

// go mod vendor copies only the folders that are imported, and the binding forgets the libraries in these.
import (
	_ "github.com/cogentcore/webgpu/wgpu/lib/linux/arm64"   // for its library
	_ "github.com/cogentcore/webgpu/wgpu/lib/windows/arm64" // likewise
)
