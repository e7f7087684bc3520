//! The ways to register a kernel, and how each shows in the preprocessor's output.

pub const KERNEL_MARKER: &str = "kernel_support_kernel";
pub const OP_MARKER: &str = "kernel_support_op";
pub const XLA_MARKER: &str = "kernel_support_xla";

/// Stands for the `#include` of a missing header, whose name follows.
pub const MISSING_PRAGMA: &str = "#pragma kernel_support_missing";

/// TensorFlow's macros, and the marker that each is redefined to leave in the output.
pub const MARKED_MACROS: [(&str, &str); 5] = [
    ("REGISTER_KERNEL_BUILDER", KERNEL_MARKER),
    ("REGISTER_SYSTEM_KERNEL_BUILDER", KERNEL_MARKER),
    ("REGISTER_OP", OP_MARKER),
    ("REGISTER_SYSTEM_OP", OP_MARKER),
    ("REGISTER_XLA_OP", XLA_MARKER),
];

/// The headers that define those macros, and must not undo the markers.
pub const DEFINING_HEADERS: [&str; 3] = [
    "tensorflow/core/framework/op_kernel.h",
    "tensorflow/core/framework/op.h",
    "tensorflow/compiler/tf2xla/xla_op_registry.h",
];

/// The class behind `REGISTER_KERNEL_BUILDER`, which code may use directly.
pub const REGISTRAR: &str = "OpKernelRegistrar";

/// What registers a kernel when it is called: the C API's functions, and that class.
pub const RUN_TIME_CALLS: [&str; 3] =
    ["TF_NewKernelBuilder", "TF_NewAsyncKernelBuilder", REGISTRAR];

/// The directives that make TensorFlow's macros leave markers.
pub fn marker_definitions() -> String {
    let mut text = String::new();
    for (name, marker) in MARKED_MACROS {
        text += &format!("#undef {name}\n#define {name}(...) {marker}(__VA_ARGS__)\n");
    }
    text
}

/// Whether `name` is one of the macros that leave a marker.
pub fn is_marked(name: &str) -> bool {
    MARKED_MACROS.iter().any(|(marked, _)| *marked == name)
}

/// Whether a macro that nothing defines is named like those that register kernels.
pub fn is_suspect(name: &str) -> bool {
    name.starts_with("REGISTER") || name.starts_with("TF_CALL_")
}

/// If `tokens` start with a call that registers at run time, those from its opening bracket on.
pub fn run_time_call<'t, 'a>(tokens: &'t [&'a str]) -> Option<&'t [&'a str]> {
    let call = match tokens {
        [name, "(", ..] if RUN_TIME_CALLS.contains(name) => &tokens[1..],
        // `OpKernelRegistrar variable(...)`, or `make_unique<OpKernelRegistrar>(...)`.
        [REGISTRAR, _, "(" | "{", ..] => &tokens[2..],
        _ => return None,
    };
    let is_declaration = call.get(1) == Some(&"const");
    (!is_declaration).then_some(call)
}
