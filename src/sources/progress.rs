//! Progress on standard error: a line for each step, and a bar when that is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::text::loggable;

/// Prints one line, such as "Loading TensorFlow".
pub fn step(verb: &str, what: &str) {
    let style = anstyle::AnsiColor::Green.on_default().bold();
    anstream::eprintln!("{style}{verb:>10}{style:#} {}", loggable(what));
}

/// Prints a step, and below it a bar that is cleared when dropped.
pub fn bar(verb: &str, what: &str, length: usize) -> ProgressBar {
    step(verb, what);
    let style = ProgressStyle::with_template("           {bar:40} {pos}/{len}")
        .expect("the template is valid");
    ProgressBar::new(length as u64)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear)
}
