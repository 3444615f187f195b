fn main() {
    if let Err(problem) = clshim_generator::build("cl_exports.toml") {
        println!("cargo::error=cl_exports.toml: {problem}");
    }
}
