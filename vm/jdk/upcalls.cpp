#include "vm/jdk/upcalls.hpp"

#include "vm/jdk/exports.hpp"
#include "vm/jdk/natives.hpp"
#include "vm/loader/loader.hpp"
#include "vm/runtime/options.hpp"

namespace craton::vm::jdk {
namespace {

constexpr std::string_view kHandleNatives = "java/lang/invoke/MethodHandleNatives";
constinit const KnownMethod kLinkCallSite{kHandleNatives, "linkCallSite"};
constinit const KnownMethod kLinkConstant{kHandleNatives, "linkDynamicConstant"};
constinit const KnownMethod kFindNative{"java/lang/ClassLoader", "findNative"};
constinit const KnownMethod kFindMain{"jdk/internal/misc/MethodFinder", "findMainMethod"};
constinit const KnownMethod kFindPreviewMain{"jdk/internal/misc/MainMethodFinder", "findMainMethod"};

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

void* find_in_loaded_libraries(Thread& thread, const Method& method, std::string_view symbol) {
  Object* loader = method.holder->loader->object();
  Object* name = new_string(thread, symbol);
  return reinterpret_cast<void*>(
      since(25) ? kFindNative.call<int64_t>(thread, loader, method.holder->mirror, name, intern(thread, method.name))
                : kFindNative.call<int64_t>(thread, loader, name));
}

Method* find_launchable_main(Thread& thread, Class& klass) {
  if (!since(21) || (!since(25) && !options().enable_preview)) return nullptr;
  auto* found = (since(25) ? kFindMain : kFindPreviewMain).call<Object*>(thread, klass.mirror);
  return found != nullptr ? &unreflect_method(found) : nullptr;
}

}  // namespace craton::vm::jdk
