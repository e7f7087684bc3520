//! What becomes of a file that a command replaces.
#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

use crate::harness::*;

const SOURCE: &str = r#"REGISTER_OP("Add");
REGISTER_KERNEL_BUILDER(Name("Add").Device(DEVICE_CPU), AddOp);"#;
const OLD: &str = "# Mine\n";

/// Commands that replace a file, each with that file.
const WRITERS: [(&str, &str); 2] = [
    ("install", "book.toml"),
    ("scan ops.cc -o out.json", "out.json"),
];

fn folder_with(file: &str) -> Folder {
    Folder::empty().file("ops.cc", SOURCE).file(file, OLD)
}

#[test]
fn a_read_only_file_is_refused_and_nothing_else_is_written() {
    for (command, file) in WRITERS {
        for mode in [0o444, 0o464] {
            let folder = folder_with(file);
            fs::set_permissions(folder.path(file), Permissions::from_mode(mode)).unwrap();
            assert_has(&folder.sh(command).refusal(), "it is read-only");
            assert_eq!(folder.read(file), OLD);
            assert_eq!(fs::read_dir(folder.root()).unwrap().count(), 2);
        }
    }
}

#[test]
fn a_file_keeps_its_mode_owner_and_group() {
    for (command, file) in WRITERS {
        let folder = folder_with(file);
        let path = folder.path(file);
        fs::set_permissions(&path, Permissions::from_mode(0o640)).unwrap();
        // Only root may give a file away. For others it stays their own.
        let _ = chown(&path, Some(1234), Some(5678));
        let old = fs::metadata(&path).unwrap();
        folder.sh(command).ok();
        let new = fs::metadata(&path).unwrap();
        assert_ne!(folder.read(file), OLD);
        assert_eq!(
            (new.mode(), new.uid(), new.gid()),
            (old.mode(), old.uid(), old.gid())
        );
    }
}

#[test]
fn hard_and_symbolic_links_still_lead_to_one_file() {
    for (command, file) in WRITERS {
        let folder = folder_with("real");
        symlink("real", folder.path(file)).unwrap();
        fs::hard_link(folder.path("real"), folder.path("twin")).unwrap();
        folder.sh(command).ok();
        assert!(folder.path(file).is_symlink());
        assert_ne!(folder.read("real"), OLD);
        assert_eq!(folder.read("twin"), folder.read("real"));
    }
}

#[test]
fn a_link_to_a_file_that_is_not_there_yet_is_followed() {
    let folder = folder_with("other");
    symlink("real.json", folder.path("out.json")).unwrap();
    folder.sh("scan ops.cc -o out.json").ok();
    assert_has(&folder.read("real.json"), "Add");
}

#[test]
fn a_write_that_fails_or_is_killed_halfway_leaves_the_old_file_whole() {
    let before = "# A comment.\n".repeat(1000);
    // Past the size limit a write fails, as on a full disk, or the signal kills the process.
    for trap in ["trap '' XFSZ", "true"] {
        for link in ["true", "ln book.toml twin"] {
            let folder = Folder::empty().file("book.toml", &before);
            let script = format!("{link}; {trap}; ulimit -c 0; ulimit -f 2; exec \"$0\" install");
            let output = std::process::Command::new("sh")
                .args(["-c", &script, BINARY])
                .current_dir(folder.root())
                .output()
                .unwrap();
            assert!(!output.status.success());
            assert_eq!(folder.read("book.toml"), before);
        }
    }
}
