#include "offload-cache/explain/explain.hpp"

#include <algorithm>
#include <mutex>

#include "analyzer/admit/judge.hpp"
#include "analyzer/admit/streams.hpp"
#include "offload-cache/explain/class_path_world.hpp"
#include "offload-cache/explain/program_files.hpp"
#include "vm/jdk/installation.hpp"

namespace craton::offload {
namespace {

using Kind = Finding::Kind;
using Verdict = Finding::Verdict;

// A VM that is running has opened one already.
Result<void> open_jdk(const std::string& java_home) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (vm::jdk::libjava() != nullptr) return {};
  vm::jdk::Installation installation = CRATON_TRY_VALUE(vm::jdk::find_installation(java_home));
  return vm::jdk::open_installation(std::move(installation));
}

Finding describe(const analyzer::LoopVerdict& loop) {
  if (loop.enclosed) return {Kind::Loop, Verdict::Enclosed, loop.where};
  if (const auto* eligible = std::get_if<analyzer::Eligible>(&loop.verdict)) {
    // The finding says where it is.
    const std::string nest = analyzer::describe(eligible->nests[0]);
    return {Kind::Loop, Verdict::Eligible, loop.where,
            nest.substr(nest.find(", ", nest.find(loop.where) + loop.where.size()) + 2)};
  }
  return {Kind::Loop, Verdict::Rejected, loop.where, "", std::get<analyzer::Rejected>(loop.verdict)};
}

ExplainedMethod explain_method(const analyzer::Surroundings& surroundings, const classfile::MethodInfo& method) {
  const classfile::ClassFile& file = *surroundings.world->file_of(surroundings.holder);
  const analyzer::Directives& directives = surroundings.world->directives();
  analyzer::MethodAnnotations annotations = directives.annotations_of(file, method);
  const std::optional<std::string> excluded = std::exchange(annotations.excluded, std::nullopt);

  std::vector<Finding> findings;
  std::vector<analyzer::LoopVerdict> loops = analyzer::judge_each_loop(file, method, annotations, surroundings);
  std::ranges::sort(loops, {}, &analyzer::LoopVerdict::header_bci);
  std::ranges::transform(loops, std::back_inserter(findings), describe);
  for (const analyzer::StreamVerdict& stream : analyzer::judge_streams(file, method, surroundings)) {
    findings.push_back({Kind::Stream, stream.rejected ? Verdict::Rejected : Verdict::Eligible, stream.where,
                        stream.pipeline, stream.rejected});
  }
  if (findings.empty() && annotations.kernel) {
    const auto rejected = std::get<analyzer::Rejected>(*analyzer::judge(file, method, annotations, surroundings));
    findings.push_back({Kind::Method, Verdict::Rejected, rejected.where, "", rejected});
  }
  for (Finding& finding : findings) {
    // A stream in a lambda belongs to the method whose source holds it.
    const std::optional<std::string> reason =
        finding.kind == Kind::Stream
            ? directives.annotations_of(file, analyzer::source_method_of(file, method)).excluded
            : excluded;
    if (reason) finding = {finding.kind, Verdict::Excluded, finding.where, *reason};
  }
  return {classfile::binary_name(file.name), std::string(method.name), std::string(method.descriptor),
          annotations.kernel, std::move(findings)};
}

}  // namespace

Result<Explanation> explain(const ExplainRequest& request) {
  const ProgramFiles files = CRATON_TRY_VALUE(find_program_files(request.subject, request.libraries));
  CRATON_TRY(open_jdk(request.java_home));
  ClassPathWorld world(files.path, request.directives);
  Explanation explanation;
  explanation.admit = request.directives.admit;
  for (const std::string& name : files.classes) {
    const Result<analyzer::ClassId> klass = world.load(name);
    if (!klass) {
      explanation.unreadable.push_back({name + ".class", klass.error().message});
      continue;
    }
    // The JDK's own class of that name would be loaded, and is never judged.
    if (world.is_jdk(*klass)) continue;
    ++explanation.classes;
    for (const classfile::MethodInfo& method : world.file_of(*klass)->methods) {
      if (!method.code) continue;
      ExplainedMethod explained = explain_method({&world, *klass}, method);
      if (!explained.findings.empty()) explanation.methods.push_back(std::move(explained));
    }
  }
  return explanation;
}

}  // namespace craton::offload
