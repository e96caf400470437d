fn main() -> std::process::ExitCode {
    session_memory::run()
}
