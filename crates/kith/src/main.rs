//! The `kith` binary. Its code is in the library, so that the tests' binary can run it too.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    kith::main()
}
