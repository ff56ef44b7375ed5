#include "vm/jdk/upcalls.hpp"

#include "vm/jdk/known.hpp"
#include "vm/jdk/releases.hpp"
#include "vm/jdk/strings.hpp"
#include "vm/runtime/options.hpp"

namespace craton::vm::jdk {
namespace {

constexpr std::string_view kHandleNatives = "java/lang/invoke/MethodHandleNatives";
constinit const KnownMethod kLinkCallSite{kHandleNatives, "linkCallSite"};
constinit const KnownMethod kLinkConstant{kHandleNatives, "linkDynamicConstant"};
constinit const KnownMethod kFindNative{"java/lang/ClassLoader", "findNative"};
constinit const KnownMethod kFindMain{"jdk/internal/misc/MethodFinder", "findMainMethod"};
constinit const KnownMethod kFindPreviewMain{"jdk/internal/misc/MainMethodFinder", "findMainMethod"};
constinit const KnownMethod kNewDirectBuffer{"java/nio/DirectByteBuffer", "<init>", "(JI)V"};
constinit const KnownMethod kNewLongDirectBuffer{"java/nio/DirectByteBuffer", "<init>", "(JJ)V"};
constinit const KnownMethod kRegisterFinalizer{"java/lang/ref/Finalizer", "register"};

template <typename... More>
Object* link(Thread& thread, const KnownMethod& linker, const DynamicSite& site, More... more) {
  const auto call = [&](auto... index) {
    return linker.call<Object*>(thread, site.holder.mirror, index..., site.bootstrap_method, site.name, site.type,
                                site.bootstrap_arguments, more...);
  };
  return since(21) ? call() : call(int32_t{site.pool_index});
}

}  // namespace

Object* link_call_site(Thread& thread, const DynamicSite& site, Array* appendix_box) {
  return link(thread, kLinkCallSite, site, appendix_box);
}

Object* link_constant(Thread& thread, const DynamicSite& site) { return link(thread, kLinkConstant, site); }

void* find_in_loaded_libraries(Thread& thread, Object* loader, const Method& method, std::string_view symbol) {
  Object* name = new_string(thread, symbol);
  return reinterpret_cast<void*>(
      since(25) ? kFindNative.call<int64_t>(thread, loader, method.holder->mirror, name, intern(thread, method.name))
                : kFindNative.call<int64_t>(thread, loader, name));
}

Object* find_reflected_main(Thread& thread, Class& klass) {
  if (!since(21) || (!since(25) && !options().enable_preview)) return nullptr;
  return (since(25) ? kFindMain : kFindPreviewMain).call<Object*>(thread, klass.mirror);
}

Object* new_direct_buffer(Thread& thread, void* address, int32_t capacity) {
  const auto start = reinterpret_cast<int64_t>(address);
  return since(21) ? kNewLongDirectBuffer.construct(thread, start, int64_t{capacity})
                   : kNewDirectBuffer.construct(thread, start, capacity);
}

void register_finalizer(Thread& thread, Object* object) { kRegisterFinalizer.call(thread, object); }

}  // namespace craton::vm::jdk
