#include "offload-cache/device_kernels.hpp"

#include "ptx-emitter/emitter.hpp"

namespace craton::offload {
namespace {

// The cause may pass, as a lack of memory does; but each try is slow.
constexpr int kMostFailedCompiles = 3;

}  // namespace

CompiledKernel* DeviceKernels::general() {
  const std::scoped_lock lock(compile_mutex_);
  if (kernel_ != nullptr || failed_compiles_ == kMostFailedCompiles) return kernel_.get();
  const Gpu::Visit visit(gpu_);
  if (!visit) return nullptr;
  Result<std::unique_ptr<CompiledKernel>> compiled = compile();
  if (!compiled) {
    ++failed_compiles_;
    gpu_.note_failure(method_.title(), compiled.error().message);
    return nullptr;
  }
  method_.count({.compiles = 1});
  kernel_ = *std::move(compiled);
  is_ready_ = true;
  return kernel_.get();
}

Result<std::unique_ptr<CompiledKernel>> DeviceKernels::compile() {
  Result<ptx::Kernel> source = ptx::emit_kernel(plan_, method_.short_title());
  if (!source) return source.error();
  files_.write(*source);
  cuda::Result<std::unique_ptr<CompiledKernel>> compiled = CompiledKernel::compile(gpu_.device(), *std::move(source));
  if (!compiled) return Error{compiled.error().message};
  return *std::move(compiled);
}

bool DeviceKernels::is_ready(const analyzer::Binding& /*binding*/) const { return is_forced_ || is_ready_; }

void DeviceKernels::prepare(const analyzer::Binding& /*binding*/) {
  if (is_queued_.exchange(true)) return;
  gpu_.background().post([this] { is_queued_ = general() != nullptr; });
}

CompiledKernel* DeviceKernels::for_launch(const analyzer::Binding& /*binding*/) { return general(); }

}  // namespace craton::offload
