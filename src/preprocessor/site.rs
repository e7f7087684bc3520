//! The paths in the built book that are spoken for, so that a generated page takes none of them.

use std::path::Path;

use rustc_hash::FxHashSet;
use walkdir::WalkDir;

use super::paths;
use super::project::Project;

/// Paths from the top of the output, in lower case so that they differ on any disk.
#[derive(Default)]
pub struct SiteMap {
    files: FxHashSet<String>,
    folders: FxHashSet<String>,
}

impl SiteMap {
    /// What mdBook writes for a book with chapters at these paths.
    pub fn new<'c>(project: &Project, chapters: impl Iterator<Item = &'c str>) -> Self {
        let mut site = Self::default();
        for chapter in chapters {
            site.take(&Path::new(chapter).with_extension("html"));
        }
        let html = &project.mdbook.output.html;
        for source in html.redirect.keys() {
            // One from a fragment is for a page that stays. One from a folder can make no file.
            if !source.contains('#') && !source.ends_with('/') {
                site.take(Path::new(source.trim_start_matches('/')));
            }
        }
        if let Some(input) = &html.input_404 {
            site.take(Path::new(&input.replace(".md", ".html")));
        }
        site.take_static_files(project);
        site
    }

    /// mdBook copies all but Markdown from the source folder, over the pages that it has made.
    fn take_static_files(&mut self, project: &Project) {
        let (source, output) = (project.source_folder(), project.build_folder());
        let entries = WalkDir::new(&source).follow_links(true).into_iter();
        // What cannot be read is for mdBook to report.
        for entry in entries.filter_entry(|it| it.path() != output).flatten() {
            let path = entry.path().strip_prefix(&source).unwrap_or(entry.path());
            if entry.file_type().is_dir() {
                self.folders.insert(folded(path));
            } else if path.extension().is_none_or(|extension| extension != "md") {
                self.take(path);
            }
        }
    }

    /// Takes `path` for a file. False if it was taken already.
    pub fn take(&mut self, path: &Path) -> bool {
        let path = folded(path);
        for (end, _) in path.match_indices('/') {
            if !self.folders.contains(&path[..end]) {
                self.folders.insert(path[..end].to_owned());
            }
        }
        !self.folders.contains(&path) && self.files.insert(path)
    }

    /// Whether a file is at `path`, so that no folder can be.
    pub fn has_file(&self, path: &Path) -> bool {
        self.files.contains(&folded(path))
    }
}

/// One spelling for all that lead to the same file.
fn folded(path: &Path) -> String {
    paths::slashed(&paths::tidy(path)).to_lowercase()
}
