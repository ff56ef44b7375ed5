#include "cpu-jit/simd/access.hpp"

#include <cstdlib>
#include <optional>

namespace craton::jit {
namespace {

using ir::Type;

// Moves elements, as they are in memory, between an array and a vector: to the array if there is a value to store.
class Transfer {
 public:
  Transfer(const Lanes& lanes, const Access& access, std::optional<std::string> stored)
      : lanes_(lanes),
        out_(lanes.out),
        access_(access),
        stored_(std::move(stored)),
        bytes_(classfile::size_of(access.element)),
        element_(element_name(access.element)),
        vector_(element_name(access.element, lanes.count)) {}

  std::string scalar() { return plain(element_, address(access_.index)); }

  std::string vector() {
    const std::optional<int32_t> stride = access_.shape.stride;
    if (!stride && access_.often_consecutive && can_span(1)) return span_if_consecutive();
    return stride && can_span(*stride) ? span(access_.index, *stride) : scattered();
  }

  void fold(ir::Op op) {
    const Type type = ir::type_of(access_.element);
    const auto fold_one = [&](const Variable& element, const std::string& share) {
      const std::string operands[] = {out_.get(element), share};
      out_.set(element, write_arithmetic(out_, {op, type, type}, operands));
    };
    if (lanes_.count == 1) return fold_one({address(access_.index), element_}, *stored_);
    for_each_lane([&](const Variable& element, const Variable& value) { fold_one(element, out_.get(value)); });
  }

 private:
  bool is_dense(int32_t stride) const { return access_.mask == kAllLanes && (stride == 1 || stride == -1); }

  bool can_span(int32_t stride) const {
    if (!access_.has_one_array || stride == 0 || std::abs(int64_t{stride}) > kWidestShuffledStride) return false;
    return is_dense(stride) || lanes_.vectors >= (bytes_ < 4 ? VectorSet::Avx512 : VectorSet::Avx2);
  }

  // Not inbounds: lane 0 may be inactive, and far outside the array.
  std::string address(const std::string& index) {
    return out_.value("getelementptr {}, ptr {}, i32 {}", element_, access_.array, index);
  }

  std::string addresses() {
    const std::optional<int32_t> stride = access_.shape.stride;
    return lanes_.addresses(access_.element, access_.array, access_.has_one_array,
                            stride ? lanes_.ramp(access_.index, *stride) : access_.index);
  }

  std::string plain(const std::string& type, const std::string& at) {
    if (!stored_) return out_.value("load {}, ptr {}, align {}{}", type, at, bytes_, access_.tags);
    out_.line("store {} {}, ptr {}, align {}{}", type, *stored_, at, bytes_, access_.tags);
    return {};
  }

  std::string shuffle(const std::string& type, const std::string& from, const std::vector<int32_t>& picks) {
    return out_.value("shufflevector {0} {1}, {0} {2}, {3}", type, from, kZeros, int_vector(picks));
  }

  // One vector in memory covers all the lanes, and whatever lies between them.
  std::string span(const std::string& first, int32_t stride) {
    const int length = lanes_.count * std::abs(stride);
    const int origin = stride > 0 ? 0 : length - 1;
    std::vector<int32_t> place_of(lanes_.count);
    std::vector<int32_t> lane_at(length, lanes_.count);
    for (int lane = 0; lane < lanes_.count; ++lane) {
      place_of[lane] = origin + lane * stride;
      lane_at[place_of[lane]] = lane;
    }
    const std::string type = element_name(access_.element, length);
    const std::string at = out_.value("getelementptr {}, ptr {}, i32 {}", element_, address(first), -origin);
    const std::string value = stored_ ? (stride == 1 ? *stored_ : shuffle(vector_, *stored_, lane_at)) : "";
    std::string loaded;
    if (is_dense(stride)) {
      loaded = Transfer(lanes_, access_, stored_ ? std::optional(value) : std::nullopt).plain(type, at);
    } else {
      const Mask mask = stride == 1 ? access_.mask : shuffle(lanes_.type(Type::Bool), access_.mask, lane_at);
      loaded = masked(stored_ ? "store" : "load", length, "ptr " + at, mask, value);
    }
    return stored_ || stride == 1 ? loaded : shuffle(type, loaded, place_of);
  }

  std::string masked(std::string_view intrinsic, int length, const std::string& at, const Mask& mask,
                     const std::string& value) {
    const std::string type = element_name(access_.element, length);
    const std::string where = fmt::format("{}, i32 {}, {} {}", at, bytes_, type_name(Type::Bool, length), mask);
    if (!stored_)
      return out_.value("call {0} @llvm.masked.{1}({2}, {0} {3}){4}", type, intrinsic, where, kZeros, access_.tags);
    out_.line("call void @llvm.masked.{}({} {}, {}){}", intrinsic, type, value, where, access_.tags);
    return {};
  }

  std::string span_if_consecutive() {
    const std::string ints = lanes_.type(Type::Int);
    const std::string first = out_.value("extractelement {} {}, i32 0", ints, access_.index);
    const Mask strays = out_.value("icmp ne {} {}, {}", ints, access_.index, lanes_.ramp(first, 1));
    const std::string slow = out_.new_label();
    const std::string done = out_.new_label();
    const Variable result = out_.variable(vector_);
    const auto finish = [&](const std::string& loaded) {
      if (!stored_) out_.set(result, loaded);
      out_.jump(done);
    };
    out_.jump_if(lanes_.any(lanes_.both(access_.mask, strays)), slow);
    finish(span(first, 1));
    out_.begin_block(slow);
    finish(scattered());
    out_.begin_block(done);
    return out_.get(result);
  }

  std::string scattered() {
    if (bytes_ < 4 || (stored_ && lanes_.vectors != VectorSet::Avx512)) return lane_by_lane();
    return masked(stored_ ? "scatter" : "gather", lanes_.count, lanes_.type(Type::Ref) + " " + addresses(),
                  access_.mask, stored_.value_or(""));
  }

  // Where the processor has no instruction LLVM would write out a branch for every lane. A loop compiles much faster.
  std::string lane_by_lane() {
    return for_each_lane([&](const Variable& element, const Variable& value) {
      out_.set(stored_ ? element : value, out_.get(stored_ ? value : element));
    });
  }

  // Returns the lanes' values as `visit` has left them.
  std::string for_each_lane(const std::function<void(const Variable& element, const Variable& value)>& visit) {
    const std::string word = fmt::format("i{}", lanes_.count);
    const Variable places = out_.variable(lanes_.type(Type::Ref));
    const Variable values = out_.variable(vector_);
    const Variable left = out_.variable(word);
    out_.set(places, addresses());
    out_.set(values, stored_.value_or(kZeros));
    out_.set(left, lanes_.bits(access_.mask));
    const auto move_one = [&] {
      const std::string bits = out_.get(left);
      out_.set(left, out_.value("and {} {}, {}", word, bits, out_.value("add {} {}, -1", word, bits)));
      const std::string lowest = out_.value("call {0} @llvm.cttz({0} {1}, i1 true)", word, bits);
      const std::string lane = lanes_.count == 64 ? lowest : out_.value("zext {} {} to i64", word, lowest);
      const std::string place = out_.value("getelementptr ptr, ptr {}, i64 {}", places.address, lane);
      const Variable element = {out_.get({place, "ptr"}), element_};
      const Variable value = {out_.value("getelementptr {}, ptr {}, i64 {}", element_, values.address, lane), element_};
      visit(element, value);
    };
    out_.repeat_while([&] { return out_.value("icmp ne {} {}, 0", word, out_.get(left)); }, move_one);
    return out_.get(values);
  }

  const Lanes& lanes_;
  KernelWriter& out_;
  const Access& access_;
  const std::optional<std::string> stored_;
  const int bytes_;
  const std::string element_;
  const std::string vector_;
};

}  // namespace

std::string write_load(const Lanes& lanes, const Access& access) {
  Transfer transfer(lanes, access, std::nullopt);
  if (access.has_one_array && access.shape.is_uniform()) return widen(lanes.out, access.element, transfer.scalar());
  return widen(lanes.out, access.element, transfer.vector(), lanes.count);
}

void write_store(const Lanes& lanes, const Access& access, const std::string& value) {
  Transfer transfer(lanes, access, narrow(lanes.out, access.element, value, lanes.count));
  lanes.count == 1 ? transfer.scalar() : transfer.vector();
}

void write_fold(const Lanes& lanes, const Access& access, ir::Op op, const std::string& value) {
  Transfer(lanes, access, value).fold(op);
}

}  // namespace craton::jit
