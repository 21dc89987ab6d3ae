//! `looplens check --fix`.

use std::fs;

use crate::sandbox::{Sandbox, VAR_IN_LOOP};

#[test]
fn keeps_the_bom_and_line_ends_and_leaves_nothing_behind() {
    let saved = format!("\u{feff}// 😀\n{VAR_IN_LOOP}").replace('\n', "\r\n");
    let sandbox = Sandbox::new(&[("a.js", &saved)]);
    let run = sandbox.run(&["check", "--fix"]);
    assert_eq!((run.status, &*run.stderr), (0, "Checked 1 file: no problems; applied 1 fix.\n"));
    assert_eq!(sandbox.read("a.js"), saved.replace("var", "let"));
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 1);
}

#[test]
fn converges_on_nested_loops() {
    let nested = "for (var a = 0; a < 2; a++) for (var b = 0; b < 2; b++) setTimeout(() => console.log(a, b));\n";
    let sandbox = Sandbox::new(&[("a.js", &format!("{nested}{VAR_IN_LOOP}"))]);
    assert_eq!(sandbox.run(&["check", "--fix"]).status, 0);
    assert_eq!(sandbox.run(&["order", "--json", "a.js"]).texts(), ["0 0", "0 1", "1 0", "1 1", "0", "1", "2"]);
}

#[test]
fn unsafe_fixes_need_their_flag() {
    let source = "async function main() {
  [1, 2].forEach(async (n) => { await null; console.log(n); });
  console.log('done');
}
main();
";
    let sandbox = Sandbox::new(&[("a.js", source)]);
    assert_eq!(sandbox.run(&["check", "--fix"]).status, 1);
    assert_eq!(sandbox.run(&["check", "--unsafe-fixes"]).status, 1);
    assert_eq!(sandbox.read("a.js"), source);

    assert_eq!(sandbox.run(&["check", "--fix", "--unsafe-fixes"]).status, 0);
    assert_eq!(sandbox.run(&["order", "--json", "a.js"]).texts(), ["1", "2", "done"]);
}

#[test]
fn never_rewrites_a_file_that_is_not_utf8() {
    let saved = [b"// caf\xe9\n", VAR_IN_LOOP.as_bytes()].concat();
    let sandbox = Sandbox::new(&[]);
    sandbox.write("a.js", &saved);
    sandbox.run(&["check", "--fix"]).assert_fails_with("not UTF-8");
    assert_eq!(fs::read(sandbox.path("a.js")).unwrap(), saved);
}

#[cfg(unix)]
#[test]
fn keeps_permissions_and_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let sandbox = Sandbox::new(&[("real.js", VAR_IN_LOOP), ("locked.js", VAR_IN_LOOP)]);
    fs::set_permissions(sandbox.path("real.js"), fs::Permissions::from_mode(0o751)).unwrap();
    fs::set_permissions(sandbox.path("locked.js"), fs::Permissions::from_mode(0o444)).unwrap();
    symlink("real.js", sandbox.path("link.js")).unwrap();

    sandbox.run(&["check", "--fix", "link.js", "locked.js"]).assert_fails_with("locked.js as it is: it is read-only");

    assert!(sandbox.path("link.js").is_symlink());
    assert_eq!(sandbox.read("real.js"), VAR_IN_LOOP.replace("var", "let"));
    assert_eq!(fs::metadata(sandbox.path("real.js")).unwrap().permissions().mode() & 0o777, 0o751);
    assert_eq!(sandbox.read("locked.js"), VAR_IN_LOOP);
}
