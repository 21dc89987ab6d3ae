//! Which files an import may read.

use looplens_analysis::MAX_FILE_SIZE;

use crate::sandbox::Sandbox;

const EXPORT: &str = "export const word = 'seen';";

fn imported_word(sandbox: &Sandbox, specifier: &str) -> String {
    sandbox.write("main.ts", format!("import {{ word }} from '{specifier}';\nconsole.log(word);"));
    sandbox.run(&["order", "--json", "main.ts"]).texts().concat()
}

#[test]
fn follows_relative_imports() {
    let sandbox = Sandbox::new(&[("plain.js", EXPORT), ("typed.ts", EXPORT), ("folder/index.tsx", EXPORT)]);
    for specifier in ["./plain.js", "./plain", "./typed", "./typed.js", "./folder", "./folder/../plain"] {
        assert_eq!(imported_word(&sandbox, specifier), "seen", "{specifier}");
    }
}

#[test]
fn leaves_everything_else_unseen() {
    let large = EXPORT.to_owned() + &" ".repeat(MAX_FILE_SIZE);
    let sandbox = Sandbox::new(&[
        ("node_modules/package/index.js", EXPORT),
        ("plain.js", EXPORT),
        ("notes.txt", EXPORT),
        ("large.js", &large),
    ]);
    let absolute = sandbox.path("plain.js").display().to_string().replace('\\', "/");
    let others = ["package", "./node_modules/package", "./missing", "./notes.txt", "./large", "./plain.js?raw"];
    for specifier in others.into_iter().chain([&*absolute]) {
        assert_eq!(imported_word(&sandbox, specifier), "unknown", "{specifier}");
    }
}

#[test]
fn a_json_file_hides_a_folder_of_its_name() {
    let sandbox = Sandbox::new(&[("config.json", r#"{ "word": "data" }"#), ("config/index.js", EXPORT)]);
    assert_eq!(imported_word(&sandbox, "./config"), "unknown");
}

#[cfg(unix)]
#[test]
fn does_not_wait_on_a_named_pipe() {
    let sandbox = Sandbox::new(&[]);
    assert!(std::process::Command::new("mkfifo").arg(sandbox.path("pipe.js")).status().unwrap().success());
    assert_eq!(imported_word(&sandbox, "./pipe.js"), "unknown");
}

#[test]
fn survives_a_cycle() {
    let sandbox = Sandbox::new(&[("other.ts", &format!("import './main';\n{EXPORT}"))]);
    assert_eq!(imported_word(&sandbox, "./other"), "seen");
}

#[test]
fn the_nearest_package_decides_the_module_kind() {
    let source = "process.nextTick(() => console.log('tick')); queueMicrotask(() => console.log('microtask'));";
    let sandbox = Sandbox::new(&[
        ("package.json", "\u{feff}{ \"type\": \"module\" }"),
        ("src/a.js", source),
        ("legacy/package.json", "{}"),
        ("legacy/a.js", source),
    ]);
    assert_eq!(sandbox.run(&["order", "--json", "src/a.js"]).texts(), ["microtask", "tick"]);
    assert_eq!(sandbox.run(&["order", "--json", "legacy/a.js"]).texts(), ["tick", "microtask"]);
}
