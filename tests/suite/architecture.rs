//! The rules on the architecture page.

use crate::harness::repository;

fn sources(module: &str) -> Vec<(String, String)> {
    let entries = walkdir::WalkDir::new(repository().join("src").join(module))
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    let files = entries.filter(|path| path.is_file() && !path.ends_with("properties.rs"));
    files
        .map(|path| {
            (
                path.display().to_string(),
                std::fs::read_to_string(path).unwrap(),
            )
        })
        .collect()
}

#[test]
fn each_module_uses_only_those_before_it() {
    let allowed: [(&str, &[&str]); 9] = [
        ("artifact", &[]),
        (
            "catalog",
            &["artifact", "catalog", "lookup", "compare", "matrix"],
        ),
        (
            "lookup",
            &["artifact", "catalog", "lookup", "compare", "matrix"],
        ),
        (
            "compare",
            &["artifact", "catalog", "lookup", "compare", "matrix"],
        ),
        (
            "matrix",
            &["artifact", "catalog", "lookup", "compare", "matrix"],
        ),
        (
            "render",
            &["artifact", "catalog", "lookup", "compare", "matrix"],
        ),
        ("directive", &["catalog"]),
        (
            "preprocessor",
            &[
                "artifact",
                "catalog",
                "lookup",
                "compare",
                "matrix",
                "render",
                "directive",
            ],
        ),
        (
            "sources",
            &["artifact", "catalog", "lookup", "compare", "matrix"],
        ),
    ];
    let import = regex::Regex::new(r"crate::(\w+)").unwrap();
    for (module, allowed) in allowed {
        for (path, text) in sources(module) {
            for found in import.captures_iter(&text) {
                assert!(
                    [
                        allowed,
                        &[module, "diagnostic", "files", "parse", "text", "word"]
                    ]
                    .concat()
                    .contains(&&found[1]),
                    "{path} uses {}",
                    &found[1]
                );
            }
        }
    }
}

#[test]
fn only_the_exporters_can_run_a_program() {
    for (path, text) in [
        "artifact",
        "catalog",
        "lookup",
        "compare",
        "matrix",
        "render",
        "directive",
        "preprocessor",
    ]
    .into_iter()
    .flat_map(sources)
    {
        assert!(
            !text.contains("std::process") && !text.contains("std::net"),
            "{path}"
        );
    }
}
