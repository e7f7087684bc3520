// A small custom-op library. The manual scans its CUDA, ROCm and SYCL builds, and the tests compile
// its CPU build. The kernels are plain host loops: what matters here is how they are registered.

#include <cmath>

#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/register_types.h"

using namespace tensorflow;

REGISTER_OP("Softcap")
    .Input("x: T")
    .Output("y: T")
    .Attr("T: {half, bfloat16, float, double}")
    .Attr("cap: float = 30.0");

REGISTER_OP("CountEqual")
    .Input("values: T")
    .Input("wanted: T")
    .Output("count: out_type")
    .Attr("T: realnumbertype")
    .Attr("out_type: {int32, int64} = DT_INT64");

template <typename T>
class SoftcapOp : public OpKernel {
 public:
  explicit SoftcapOp(OpKernelConstruction* context) : OpKernel(context) {
    OP_REQUIRES_OK(context, context->GetAttr("cap", &cap_));
  }

  void Compute(OpKernelContext* context) override {
    const Tensor& x = context->input(0);
    Tensor* y = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, x.shape(), &y));
    for (int64_t i = 0; i < x.NumElements(); ++i) {
      const double value = static_cast<double>(x.flat<T>()(i));
      y->flat<T>()(i) = static_cast<T>(cap_ * std::tanh(value / cap_));
    }
  }

 private:
  float cap_;
};

template <typename T, typename Count>
class CountEqualOp : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const auto values = context->input(0).flat<T>();
    const auto wanted = context->input(1).flat<T>();
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, context->input(1).shape(), &output));
    for (int64_t i = 0; i < wanted.size(); ++i) {
      Count count = 0;
      for (int64_t j = 0; j < values.size(); ++j) count += values(j) == wanted(i);
      output->flat<Count>()(i) = count;
    }
  }
};

#define SOFTCAP(device, T) \
  REGISTER_KERNEL_BUILDER(Name("Softcap").Device(device).TypeConstraint<T>("T"), SoftcapOp<T>);

#define COUNT_EQUAL(device, T, Count)                              \
  REGISTER_KERNEL_BUILDER(Name("CountEqual")                       \
                              .Device(device)                      \
                              .TypeConstraint<T>("T")              \
                              .TypeConstraint<Count>("out_type"),  \
                          CountEqualOp<T, Count>);

#define SOFTCAP_CPU(T) SOFTCAP(DEVICE_CPU, T)
TF_CALL_FLOAT_TYPES(SOFTCAP_CPU)

#define COUNT_EQUAL_CPU(T) COUNT_EQUAL(DEVICE_CPU, T, int32_t) COUNT_EQUAL(DEVICE_CPU, T, int64_t)
TF_CALL_INTEGRAL_TYPES(COUNT_EQUAL_CPU)
TF_CALL_float(COUNT_EQUAL_CPU)

#if GOOGLE_CUDA || TENSORFLOW_USE_ROCM
SOFTCAP(DEVICE_GPU, Eigen::half)
SOFTCAP(DEVICE_GPU, float)
SOFTCAP(DEVICE_GPU, double)
COUNT_EQUAL(DEVICE_GPU, float, int64_t)
COUNT_EQUAL(DEVICE_GPU, int64_t, int64_t)

// By TensorFlow's convention, int32 tensors stay on the host.
REGISTER_KERNEL_BUILDER(Name("CountEqual")
                            .Device(DEVICE_GPU)
                            .HostMemory("values")
                            .HostMemory("wanted")
                            .HostMemory("count")
                            .TypeConstraint<int32_t>("T")
                            .TypeConstraint<int64_t>("out_type"),
                        CountEqualOp<int32_t, int64_t>);
#endif

#if GOOGLE_CUDA
SOFTCAP(DEVICE_GPU, bfloat16)
#endif

#if TENSORFLOW_USE_SYCL
SOFTCAP(DEVICE_SYCL, float)
#endif
