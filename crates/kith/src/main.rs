fn main() -> std::process::ExitCode {
    kith::main()
}
