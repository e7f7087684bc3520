// An op whose only kernel is XLA's. It is registered, and never compiled.
#include "tensorflow/compiler/tf2xla/xla_op_registry.h"
#include "tensorflow/core/framework/op.h"

using namespace tensorflow;

REGISTER_OP("OnlyCompiled").Input("x: T").Output("y: T").Attr("T: {float, int32}");

struct OnlyCompiledOp : OpKernel {
  using OpKernel::OpKernel;
  void Compute(OpKernelContext*) override {}
};

REGISTER_XLA_OP(Name("OnlyCompiled").TypeConstraint("T", DT_FLOAT), OnlyCompiledOp);
