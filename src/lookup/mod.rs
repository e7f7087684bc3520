//! What an artifact answers, for one combination of dtypes or for all of them.

mod answer;
pub mod audit;
mod axis;
mod budget;
mod combination;
mod compact;
mod conditions;
mod definition;
mod diagram;
mod function;
mod omitted;
mod op;
mod partition;
mod question;
mod region;
mod verdict;

pub use answer::{Answer, Gap, Step, Trace};
pub use axis::Axis;
pub use budget::{Budget, TooComplex};
pub use combination::{Call, Combination, Words};
pub use compact::compact;
pub use conditions::holds;
pub use definition::{Definition, Subject};
pub use diagram::Rule;
pub use omitted::{Omitted, settle_omitted};
pub use partition::Partition;
pub use question::Question;
pub use region::{Piece, Region, varies};
pub use verdict::{Case, Ruling, Verdict};
