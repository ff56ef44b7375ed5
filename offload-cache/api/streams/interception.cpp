#include "offload-cache/api/streams/interception.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "offload-cache/config/directives.hpp"
#include "offload-cache/sites/condemned.hpp"
#include "vm/jdk/known.hpp"
#include "vm/loader/builtins.hpp"

namespace craton::offload {
namespace {

// Enough iterations to fill the target. The host folds a result for each.
constexpr int32_t kParallelismOfDevice = 1 << 16;
constexpr int32_t kParallelismOfCores = 1 << 12;

constexpr std::string_view kSiteName = "java/util/stream/OffloadSite";
constinit const vm::KnownClass kSite{kSiteName};
constinit const vm::KnownField<int64_t> kHandle{kSiteName, "handle"};
constinit const vm::KnownField<int64_t> kFewestElements{kSiteName, "fewestElements"};
constinit const vm::KnownField<bool> kIsForced{kSiteName, "isForced"};
constinit const vm::KnownField<bool> kVerifies{kSiteName, "verifies"};
constinit const vm::KnownField<int32_t> kParallelism{kSiteName, "parallelism"};
constinit const vm::KnownClass kTerminals{"java/util/stream/OffloadTerminals"};

StreamSite& site_of(vm::Object* site) { return *reinterpret_cast<StreamSite*>(kHandle.get(site)); }

// The results are OffloadSite's REJECTED, ADMITTED and UNDECIDED.
int32_t judge_job(vm::Thread& thread, vm::Object* site, vm::Object* job) {
  int32_t unit = 0;
  const Outcome outcome = site_of(site).run(thread, job, unit, 0, false);
  return outcome == Outcome::Declined ? 0 : outcome == Outcome::Interrupted ? 2 : 1;
}

int32_t launch_slice(vm::Thread& thread, vm::Object* site, vm::Object* job, int32_t unit, int32_t end, bool continues) {
  const Outcome outcome = site_of(site).run(thread, job, unit, end, continues);
  return outcome == Outcome::Interrupted ? ~unit : unit;
}

bool skips(vm::Thread& /*thread*/, vm::Object* site, int64_t size) { return site_of(site).skips(size); }

void note(vm::Thread& /*thread*/, vm::Object* site, int64_t size, bool has_gained) {
  site_of(site).note_outcome(size, has_gained);
}

// A stateless stage is an anonymous class in the method that adds it. Others come from classes such as SortedOps.
std::string_view name_of_stage(const classfile::ClassFile& file) {
  const std::string_view simple = file.name.substr(file.name.rfind('/') + 1);
  const std::string_view outer = simple.substr(0, simple.find('$'));
  const uint16_t maker = file.enclosing_method ? file.enclosing_method->name_and_type : 0;
  return maker != 0 && outer.ends_with("Pipeline") ? file.pool.name_and_type(maker).name : outer;
}

int32_t kind_of_stage(vm::Thread& /*thread*/, vm::Object* site, vm::Object* mirror) {
  const std::string_view name = name_of_stage(*vm::Class::of_mirror(mirror).file);
  const analyzer::StreamStage kind = analyzer::kind_of_stage(name);
  if (kind == analyzer::StreamStage::Unsupported) site_of(site).reject_stage(name);
  return static_cast<int32_t>(kind);
}

void reject_source(vm::Thread& /*thread*/, vm::Object* site, vm::Object* mirror) {
  site_of(site).reject_source(mirror != nullptr ? vm::Class::of_mirror(mirror).java_name() : "a supplier");
}

int64_t fewest_elements(const Targets& targets) {
  if (targets.is_empty()) return INT64_MAX;
  return static_cast<int64_t>(std::min<uint64_t>(targets.min_work.value_or(0), INT64_MAX));
}

vm::Method* terminal_for(vm::Thread& thread, const vm::Method& callee) {
  const std::string_view own = callee.descriptor;
  const size_t close = own.find(')');
  const std::string receiver = callee.is_static() ? "" : callee.holder->descriptor();
  const std::string descriptor =
      fmt::format("({}{}L{};{}", receiver, own.substr(1, close - 1), kSiteName, own.substr(close));
  return kTerminals.initialized(thread).declared_method(callee.name, descriptor);
}

}  // namespace

StreamInterception::StreamInterception(StreamHost host) : host_(std::move(host)) {
  vm::set_built_in_classes(stream_classes());
  vm::register_builtins(kSiteName, {{"judge", {}, vm::builtin<judge_job>},
                                    {"launch", {}, vm::builtin<launch_slice>},
                                    {"skips", {}, vm::builtin<skips>},
                                    {"note", {}, vm::builtin<note>},
                                    {"kindOfStage", {}, vm::builtin<kind_of_stage>},
                                    {"rejectSource", {}, vm::builtin<reject_source>}});
}

std::optional<vm::Substitute> StreamInterception::substitute_for(vm::Thread& thread, const vm::Method& caller,
                                                                 uint32_t bci, const vm::Method& callee) {
  // A hidden class only passes on a method reference, and has no source to name.
  if (caller.holder->is_hidden ||
      !analyzer::is_terminal_operation({0, callee.holder->name, callee.name, callee.descriptor})) {
    return std::nullopt;
  }
  const classfile::ClassFile& file = caller.file();
  const vm::Method& owner =
      caller.edition->methods[&analyzer::source_method_of(file, *caller.info) - file.methods.data()];
  if (annotations_of(owner).excluded) return std::nullopt;

  std::unique_lock lock(mutex_);
  StreamSite& site = sites_.emplace_back(host_, owner, caller, bci);
  lock.unlock();
  vm::Method* const terminal = terminal_for(thread, callee);
  if (terminal == nullptr) {
    site.reject_terminal();
    return std::nullopt;
  }
  vm::Object* const object = caller.holder->loader->keep(kSite.allocate(thread));
  kHandle.set(object, reinterpret_cast<int64_t>(&site));
  kFewestElements.set(object, fewest_elements(host_.targets));
  kIsForced.set(object, host_.targets.min_work.has_value());
  kVerifies.set(object, host_.targets.cross_check != nullptr);
  kParallelism.set(
      object, host_.targets.gpu != nullptr && host_.targets.gpu->usable() ? kParallelismOfDevice : kParallelismOfCores);
  return vm::Substitute{terminal, object};
}

bool StreamInterception::has_condemned_sites() {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(sites_, is_condemned, &StreamSite::caller);
}

std::list<StreamSite> StreamInterception::take_condemned_sites() {
  const std::scoped_lock lock(mutex_);
  return take_condemned(sites_, &StreamSite::caller);
}

}  // namespace craton::offload
