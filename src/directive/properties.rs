//! Chapters made of the pieces that trip parsers up.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const PIECES: &[&str] = &[
    "<<#kernel-support Add>>",
    "<<#kernel-support",
    " Conv*",
    " devices=",
    "CPU,",
    ">>",
    "<",
    "{{#kernel-support A}}",
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    "> ",
    "- ",
    "1. ",
    "    ",
    "\t",
    "`",
    "```\n",
    "~~~\n",
    "<!--",
    "-->",
    "<code>",
    "</code>",
    "<div>\n",
    "\\",
    "|",
    "|-|\n",
    "---\n",
    "# ",
    "*",
    "[^1]: ",
    "[a](",
    ")",
    ": ",
    "é",
    "“",
    "\u{feff}",
    "\u{a0}",
    "«",
    "text",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 5000, rng_seed: RngSeed::Fixed(2502), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_byte_outside_a_directive_changes(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..24)) {
        crate::fuzzing::directive(&pieces.concat());
    }
}
