#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/admit/judge.hpp"
#include "analyzer/explain/source.hpp"

// What can be said of parallel streams from bytecode alone.
namespace craton::analyzer {

// What a stage does to an element. A kernel takes any but the first.
enum class StreamStage : uint8_t { Unsupported, Maps, Filters, Keeps };

// By the name of the method that adds the stage, such as "mapToInt".
StreamStage kind_of_stage(std::string_view name);

// Whether the call starts a pipeline's work: a stream's method that yields no stream, or Arrays.parallelSetAll.
bool is_terminal_operation(const classfile::MemberRef& call);

// `bci` is that of the terminal operation.
Rejected reject_stage(const Source& source, uint32_t bci, std::string_view name);
Rejected reject_source(const Source& source, uint32_t bci, std::string_view name);

// Places a verdict on the loop that stands for a stream, unless it has found a line in one of the lambdas.
Rejected in_terms_of_stream(Rejected rejected, const std::string& where);

struct StreamVerdict {
  uint32_t bci = 0;  // Of the terminal operation.
  std::string where;
  std::string pipeline;  // "IntStream.range.map.sum"
  std::optional<Rejected> rejected;
};

// The streams of a verified method that its own code makes parallel, in order. Their lambdas are judged too if there
// is a world. A running VM may still reject an eligible stream, for the objects that it finds.
std::vector<StreamVerdict> judge_streams(const classfile::ClassFile& owner, const classfile::MethodInfo& method,
                                         const Surroundings& surroundings = {});

// As for any verdict: "Eligible(stream at File.java:line, IntStream.range.map.sum)", or "Rejected(...) ...".
std::string describe(const StreamVerdict& verdict);

// For a lambda's body, the method whose source holds the lambda. Any other method is its own.
const classfile::MethodInfo& source_method_of(const classfile::ClassFile& owner, const classfile::MethodInfo& method);

}  // namespace craton::analyzer
