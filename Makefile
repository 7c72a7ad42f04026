SUITE ?= plain
DRIVERS ?=
COUNT ?= 1000
SEED ?= 0
SYSTEMS ?= x86_64-pc-windows-msvc aarch64-apple-darwin

# The shell gets the path as a variable, so no character in it means anything.
override IMAGE := $(value IMAGE)
export IMAGE

.PHONY: demo test test-drivers test-clfft test-mpi test-package check-systems valgrind stress fuzz bench opencl

# Finds the edges in IMAGE, or else in a Mandelbrot picture that a kernel renders.
demo: opencl
	@mkdir -p target/demo
ifeq ($(IMAGE),)
	cargo run --release --example mandelbrot -- target/demo/mandelbrot.png
	cargo run --release --example edges -- target/demo/mandelbrot.png target/demo/edges.png
else
	cargo run --release --example edges -- -- "$$IMAGE" target/demo/edges.png
endif

test: opencl
	@scripts/fetch-hip-headers
	cargo --config "target.'cfg(all())'.runner = 'scripts/on-all-cores'" test --workspace --tests
	cargo test --workspace --doc

# Runs the device tests on DRIVERS, or else on all: oclgrind, pocl and intel.
test-drivers: opencl
	scripts/test-drivers $(DRIVERS)

# These examples need a system library each.
test-clfft:
	@scripts/install-opencl clfft
	cargo test --workspace --features typecl-examples/clfft --example clfft

test-mpi:
	@scripts/install-opencl mpi
	cargo test --workspace --features typecl-examples/mpi --example heat_mpi

# Runs the first page from the packaged crates and from git, and checks each feature alone.
test-package: opencl
	scripts/test-package

# Checks the code for other systems. Nothing is linked or run.
check-systems:
	rustup target add $(SYSTEMS)
	cargo check -p typecl -p typecl-examples --lib --examples --features half,hip,image,ndarray,sycl,tracing $(SYSTEMS:%=--target %)

valgrind:
	@scripts/install-opencl valgrind
	scripts/valgrind

# Sixteen threads mix launches, panics, transfers and drops for a minute. Then one makes a million launches.
stress: opencl
	TYPECL_STRESS_SECONDS=60 cargo test --workspace --test stress
	TYPECL_STRESS_LAUNCHES=1000000 cargo test --workspace --test host -- memory_stays_flat --nocapture

# Compares COUNT random functions on a device and as plain Rust.
fuzz: opencl
	scripts/fuzz $(COUNT) $(SEED)

# CUBECL=1 adds CubeCL as a peer, which takes minutes to build and needs CUDA to run.
bench: opencl
ifdef CUBECL
	CUDARC_CUDA_VERSION=$${CUDARC_CUDA_VERSION:-13000} cargo build --release --manifest-path benches/cubecl/Cargo.toml --target-dir target/cubecl
endif
	$(if $(CUBECL),TYPECL_CUBECL=target/cubecl/release/typecl-cubecl-peer) cargo bench -p typecl-benches -- $(SUITE)

opencl:
	@scripts/install-opencl
