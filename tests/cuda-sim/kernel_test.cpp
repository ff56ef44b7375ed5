// Hand-written PTX: the corners of the ISA, what is refused, and planted bugs that must be caught.

#include <fmt/core.h>

#include <cfenv>
#include <set>

#include "tests/cuda-sim/sandbox.hpp"
#include "tests/harness/toolkit.hpp"

namespace craton::sim {
namespace {

// Code that leaves its result in D if it mentions D, and else in d.
struct Computation {
  const char* code;
  uint64_t result;
};

constexpr Computation kComputations[] = {
    // Shift counts are clamped.
    {"shl.b32 d, 1, 33;", 0},
    {"shr.u32 d, 0x80000000, 32;", 0},
    {"shr.s32 d, 0x80000000, 99;", 0xFFFFFFFF},
    {"shl.b64 D, 1, 64;", 0},
    {"shr.s64 D, -8, 1;", ~3ULL},
    {"shf.l.wrap.b32 d, 0x80000000, 1, 33;", 3},
    {"shf.r.clamp.b32 d, 5, 7, 40;", 7},
    // Integers.
    {"add.s32 a, 0x7FFFFFFF, 1; cvt.s64.s32 D, a;", 0xFFFFFFFF80000000},
    {"add.u32 a, 0xFFFFFFFF, 2; cvt.u64.u32 D, a;", 1},
    {"add.sat.s32 d, 0x7FFFFFFF, 1;", 0x7FFFFFFF},
    {"mul.hi.s32 d, -2, 3;", 0xFFFFFFFF},
    {"mul.hi.u32 d, -2, 3;", 2},
    {"mul.hi.s64 D, 0x8000000000000000, 4;", ~1ULL},
    {"mad.wide.s32 D, -2, 3, 1;", ~4ULL},
    {"div.s32 d, -7, 2;", 0xFFFFFFFD},
    {"rem.s32 d, -7, 2;", 0xFFFFFFFF},
    {"min.u32 d, -1, 1;", 1},
    {"min.s32 d, -1, 1;", 0xFFFFFFFF},
    {"abs.s32 d, 0x80000000;", 0x80000000},
    {"sad.s32 d, -3, 4, 10;", 17},
    {"add.cc.u32 a, -1, 1; addc.u32 d, 2, 3;", 6},
    {"sub.cc.u64 B, 0, 1; subc.u64 D, 5, 1;", 3},
    {"mad.lo.cc.u32 a, -1, -1, -1; madc.hi.u32 d, -1, -1, 0;", 0xFFFFFFFF},
    // Bits.
    {"popc.b64 d, -1;", 64},
    {"clz.b32 d, 0;", 32},
    {"brev.b32 d, 3;", 0xC0000000},
    {"bfind.s32 d, -5;", 2},
    {"bfind.shiftamt.u32 d, 1;", 31},
    {"bfind.u32 d, 0;", 0xFFFFFFFF},
    {"bfe.s32 d, 0xF0, 4, 4;", 0xFFFFFFFF},
    {"bfe.u32 d, 0xF0000000, 30, 8;", 3},
    {"bfi.b32 d, 0xFF, 0x1000, 4, 4;", 0x10F0},
    {"prmt.b32 d, 0x33221100, 0x776655F4, 0xC721;", 0xFF772211},
    {"lop3.b32 d, 0xF0, 0xCC, 0xAA, 0x96;", 0x96},
    {"cnot.b32 d, 0;", 1},
    {"mov.b32 a, 1; mov.b32 b, -1; mov.b64 D, {b, a};", 0x1FFFFFFFF},
    {"mov.b64 B, 0x500000007; mov.b64 {_, d}, B;", 5},
    // Conversions saturate. NaN gives 0, but MIN when either side has 64 bits.
    {"cvt.rzi.s32.f32 d, 0f7FC00000;", 0},
    {"cvt.rzi.s32.f64 d, 0d7FF8000000000000;", 0x80000000},
    {"cvt.rzi.s64.f32 D, 0f7FC00000;", 0x8000000000000000},
    {"cvt.rzi.s32.f32 d, 0f7F800000;", 0x7FFFFFFF},
    {"cvt.rzi.s64.f64 D, 1e30;", 0x7FFFFFFFFFFFFFFF},
    {"cvt.rzi.u32.f64 d, -5.0;", 0},
    {"cvt.rzi.s8.f64 d, -300.0;", 0xFFFFFF80},
    {"cvt.rni.s32.f64 d, 2.5;", 2},
    {"cvt.rmi.s32.f64 d, -0.5;", 0xFFFFFFFF},
    {"cvt.rpi.f64.f64 D, -0.5;", 0x8000000000000000},
    {"mov.b32 a, 0x1280; cvt.s32.s8 d, a;", 0xFFFFFF80},
    {"mov.b32 a, -1; cvt.u32.u16 d, a;", 0xFFFF},
    {"cvt.sat.u8.s32 d, 300;", 255},
    {"cvt.rn.f32.s64 d, 0x4000004000000001;", 0x5E800001},  // Through double it would round down.
    {"cvt.rz.f32.u64 d, -1;", 0x5F7FFFFF},
    {"cvt.rm.f32.s32 d, -16777217;", 0xCB800001},
    {"cvt.rz.f32.f64 d, 1e300;", 0x7F7FFFFF},
    {"cvt.sat.f32.f32 d, 0f7FC00000;", 0},
    // Rounding, denormals and NaNs.
    {"add.rp.f32 d, 0f3F800000, 0f00000001;", 0x3F800001},
    {"add.rn.f32 d, 0f3F800000, 0f00000001;", 0x3F800000},
    {"sub.rm.f32 d, 0f3F800000, 0f3F800000;", 0x80000000},
    {"add.rm.f64 D, 0d3FDFFFFFFFFFFFFF, 0.5;", 0x3FEFFFFFFFFFFFFF},
    {"div.rz.f32 d, 0f3F800000, 0f40400000;", 0x3EAAAAAA},
    {"sqrt.rz.f64 D, 2.0;", 0x3FF6A09E667F3BCC},
    {"fma.rn.f32 d, 0f3F800001, 0f3F7FFFFE, 0fBF800000;", 0xA8800000},
    {"mul.rn.f32 d, 0f00800000, 0f3F000000;", 0x00400000},
    {"mul.rn.ftz.f32 d, 0f80800000, 0f3F000000;", 0x80000000},
    {"div.rn.f32 d, 0f00000000, 0f00000000;", 0x7FFFFFFF},
    {"neg.f32 d, 0f7FC00001;", 0x7FFFFFFF},
    {"add.rn.f64 D, 0d7FF8000000000123, 1.0;", 0x7FF8000000000123},
    {"min.f32 d, 0f7FC00000, 0f3F800000;", 0x3F800000},
    {"max.f64 D, 1.0, 0d7FF8000000000000;", 0x3FF0000000000000},
    {"min.f32 d, 0f00000000, 0f80000000;", 0x80000000},
    {"max.f32 d, 0f80000000, 0f00000000;", 0},
    {"copysign.f32 d, 0fBF800000, 0f40000000;", 0xC0000000},
    // Comparisons.
    {"setp.ne.f32 p, 0f7FC00000, 0f00000000; selp.b32 d, 1, 0, p;", 0},
    {"setp.neu.f32 p, 0f7FC00000, 0f00000000; selp.b32 d, 1, 0, p;", 1},
    {"setp.nan.f64 p, 1.0, 0d7FF8000000000000; selp.b32 d, 1, 0, p;", 1},
    {"setp.lo.u32 p|q, -1, 1; selp.b32 d, 1, 0, q;", 1},
    {"setp.lt.s32 q, -1, 1; setp.eq.and.s32 p, 1, 1, !q; selp.b32 d, 1, 0, p;", 0},
    {"mov.pred q, 0; not.pred p, q; mov.b32 d, 1; @p mov.b32 d, 2; @!p mov.b32 d, 3;", 2},
    {"set.ge.f32.s32 d, 2, 1;", 0x3F800000},
    {"testp.subnormal.f32 p, 0f00000001; selp.b32 d, 1, 0, p;", 1},
    {"mov.b32 a, 1; L: .branchtargets X, Y; mov.b32 d, 8; brx.idx a, L; X: mov.b32 d, 9; Y:", 8},
    // Memory: loads extend, stores truncate, and only global atomics flush denormals.
    {"st.global.u32 [A], 0x8180; ld.global.s8 d, [A+1];", 0xFFFFFF81},
    {"mov.b32 a, 0x1FF; st.global.u32 [A], 0; st.global.u8 [A], a; ld.global.u16 d, [A];", 0xFF},
    {"st.global.u32 [A], 1; red.global.add.f32 [A], 0f00000001; ld.global.u32 d, [A];", 0},
    {"st.shared.u32 [s], 1; red.shared.add.f32 [s], 0f00000001; ld.shared.u32 d, [s];", 2},
    {"st.u32 [A], 5; red.min.s32 [A], -1; atom.min.u32 a, [A], 7; atom.cas.b32 b, [A], 7, 9; ld.u32 d, [A];", 9},
    {"st.u32 [A], 0; atom.dec.u32 a, [A], 4; atom.inc.u32 a, [A], 9; atom.exch.b32 d, [A], 0;", 5},
    {"cvta.shared.u64 B, s; st.u32 [B+4], 6; cvta.to.shared.u64 B, B; ld.shared.u32 d, [B+4];", 6},
    // Poison that is never used is harmless.
    {"setp.eq.u32 p, t, 0; div.u32 a, 1, t; selp.b32 d, 4, a, p;", 4},
    {"and.b32 d, c, 0;", 0},
};

void check_computations() {
  std::string body;
  for (size_t i = 0; i < std::size(kComputations); ++i) {
    std::string_view code = kComputations[i].code;
    bool is_wide = code.find(" D,") != std::string_view::npos;
    body += fmt::format("{{ {} {} st.global.u64 [A+{}], D; }}\n", code, is_wide ? "" : "cvt.u64.u32 D, d;", 8 + 8 * i);
  }
  CUdeviceptr out = allocate(8 + 8 * std::size(kComputations));
  EXPECT_OK(launch(function_of(load(kernel_with(body, ".shared .u32 s[2];"))), {}, out));
  std::vector<uint64_t> results = download<uint64_t>(out + 8, std::size(kComputations));
  for (size_t i = 0; i < results.size(); ++i) {
    EXPECT_EQ(results[i], kComputations[i].result) << kComputations[i].code << " gave " << std::hex << results[i];
  }
}

TEST(SimulatorIsa, FollowsPtxInItsCorners) { expect_clean(check_computations, with_ptxas()); }

TEST(SimulatorIsa, IgnoresTheHostsRoundingMode) {
  expect_clean([] {
    std::fesetround(FE_UPWARD);
    check_computations();
    EXPECT_EQ(std::fegetround(), FE_UPWARD);
  });
}

// Runs a kernel on `words` zeros, and returns what they become.
std::vector<uint32_t> run_on_zeros(const std::string& ptx, const Shape& shape, size_t words) {
  CUdeviceptr data = upload(std::vector<uint32_t>(words));
  EXPECT_OK(launch(function_of(load(ptx)), shape, data));
  return download<uint32_t>(data, words);
}

TEST(SimulatorIsa, GivesRandomNansOnRequest) {
  auto scenario = [] {
    std::vector<uint32_t> nans = run_on_zeros(kernel_with("sqrt.rn.f32 d, 0fBF800000; st.u32 [T], d;"), line(1, 8), 8);
    for (uint32_t nan : nans) EXPECT_GT(nan & 0x7FFFFFFF, 0x7F800000U);
    EXPECT_EQ(std::set(nans.begin(), nans.end()).size(), 8U);
  };
  expect_clean(scenario, {{"CUDA_SIM_NAN", " Random "}});
}

TEST(SimulatorIsa, NumbersThreadsInThreeDimensions) {
  std::string body = "mov.b32 d, 0;";
  for (const char* level : {"ctaid", "tid"}) {
    for (char axis : {'z', 'y', 'x'}) {
      body += fmt::format("mov.b32 a, %n{0}.{1}; mov.b32 b, %{0}.{1}; mad.lo.u32 d, d, a, b;", level, axis);
    }
  }
  expect_clean([&] {
    std::string ptx = kernel_with(body + "mad.wide.u32 T, d, 4, A; st.global.u32 [T], d;");
    std::vector<uint32_t> ids = run_on_zeros(ptx, {{2, 3, 4}, {5, 3, 3}}, 1080);
    for (uint32_t i = 0; i < ids.size(); ++i) ASSERT_EQ(ids[i], i);
  });
}

TEST(SimulatorIsa, ReachesTheFarEndOfAHugeAllocation) {
  expect_clean([] {
    constexpr uint64_t kFar = uint64_t{5} << 30;
    CUdeviceptr data = allocate(kFar + 4);
    EXPECT_OK(launch(function_of(load(kernel_with(fmt::format("add.u64 A, A, {}; st.u32 [A], 7;", kFar)))), {}, data));
    EXPECT_EQ(download<uint32_t>(data + kFar, 1)[0], 7U);
  });
}

TEST(SimulatorIsa, ReducesAWarpInOneInstruction) {
  expect_clean([] {
    std::string ptx = kernel_with(
        "sub.s32 a, t, 5; redux.sync.min.s32 b, a, -1; redux.sync.add.s32 c, a, -1;"
        "st.global.v2.u32 [A], {b, c};");
    ptx.replace(0, ptx.find(".address_size"), ".version 7.0\n.target sm_80\n");
    ptx.insert(ptx.find("st.global"), "setp.eq.u32 p, t, 0; @p ");
    EXPECT_EQ(run_on_zeros(ptx, line(1, 32), 2), (std::vector<uint32_t>{0xFFFFFFFB, 336}));
  });
}

struct Refusal {
  const char* code;
  const char* message;
};

void expect_refusal(const std::string& ptx, const std::string& message, const Environment& environment = {}) {
  auto scenario = [&] {
    std::array<char, 256> log{};
    int options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void* values[] = {log.data(), reinterpret_cast<void*>(log.size())};
    CUmodule module = nullptr;
    EXPECT_EQ(cuModuleLoadDataEx(&module, ptx.c_str(), 2, options, values), CUDA_ERROR_INVALID_PTX);
    EXPECT_EQ(module, nullptr);
    EXPECT_NE(std::string(log.data(), reinterpret_cast<size_t>(values[1])).find(message), std::string::npos);
  };
  expect_violation(message, scenario, environment);
}

TEST(SimulatorLoading, RefusesBadInstructions) {
  constexpr Refusal kRefusals[] = {
      {"frobnicate.b32 a;", "PTX line 10: frobnicate.b32: the simulator does not know this instruction"},
      {"add.lo.s32 a, a, a;", "the suffix .lo is not supported here"},
      {"add.b32 a, a, a;", "needs one of the suffixes u16"},
      {"atom.global.add.s64 B, [A], 1;", "needs one of the suffixes u32 s32 u64 f32 f64"},
      {"red.global.exch.b32 [A], 1;", "only atom has this operation"},
      {"cvt.f32.s32 a, a;", "needs one of the suffixes rn"},
      {"cvt.rn.f64.f32 B, a;", "the suffix .rn"},
      {"ld.global.v4.f64 {A, B, C, D}, [A];", "at most 128 bits"},
      {"add.s32 a, a;", "too few operands"},
      {"not.b32 a, a, a;", "too many operands"},
      {"add.s32 a, a, B;", "B is .b64, not .s32"},
      {"shl.b64 B, B, C;", "C is .b64, not .u32"},
      {"add.s32 a, a, 0x100000000;", "an operand does not fit .s32"},
      {"mov.f32 a, 1;", "an operand does not fit .f32"},
      {"ld.global.u32 a, [b];", "b cannot hold this address"},
      {"ld.global.u32 a, [data];", "data is in another space"},
      {"mov.b32 e, 1;", "'e' is not defined"},
      {"bra NOWHERE;", "unknown label 'NOWHERE'"},
      {"redux.sync.add.s32 a, a, -1;", "needs .target sm_80"},
      {".reg .b32 WARP_SZ;", "expected a valid identifier"},
      {".shared .b8 big[49153]; mov.u32 a, big;", "49153 bytes of static shared memory"},
      {"// caf\xC3\xA9", "PTX line 10: byte 0xc3 is not ASCII"},
      {"{", "found 'the end of the module'"},
  };
  for (const Refusal& refusal : kRefusals) expect_refusal(kernel_with(refusal.code), refusal.message);
}

TEST(SimulatorLoading, RefusesBadModules) {
  expect_refusal(".target sm_75\n.version 6.3", "expected '.version'");
  expect_refusal(".version 6.3\n.target sm_75\n.entry k() {}", ".address_size 64 must follow");
  expect_refusal(".version 6.3\n.target sm_90\n", "the .version is too old for sm_90");
  expect_refusal(kernel_with("", ".entry big(.param .b8 x[4097]) {}"), "4097 bytes of parameters");
  expect_refusal(kernel_with("", ".const .b8 table[65537];"), "65537 bytes of constants");
  expect_refusal(kernel_with("", ".entry k() {}"), "k is defined twice");
}

TEST(SimulatorLoading, RefusesEveryTruncationOfAKernel) {
  std::string ptx = kernel_with("L: @!p ld.v2.u32 {a, b}, [A+-8]; /* */ setp.eq.f32 p|q, a, 0f3F800000; bra L;");
  size_t first = ptx.find(".visible") + 1, end = ptx.rfind('}') + 1;
  Simulation simulation = simulate([&] {
    start();
    CUmodule module = nullptr;
    for (size_t size = first; size < end; ++size) {
      EXPECT_EQ(cuModuleLoadData(&module, ptx.substr(0, size).c_str()), CUDA_ERROR_INVALID_PTX) << size;
    }
  });
  EXPECT_EQ(simulation.status, 0);
  EXPECT_EQ(simulation.counters.at("/violations"), end - first);
}

TEST(SimulatorLoading, AcceptsWindowsLineEnds) {
  std::string ptx = kernel_with("st.global.u32 [A], 7; // seven");
  for (size_t at = 0; (at = ptx.find('\n', at)) != std::string::npos; at += 2) ptx.insert(at, "\r");
  expect_clean([&] { EXPECT_EQ(run_on_zeros(ptx, {}, 1)[0], 7U); });
}

TEST(SimulatorLoading, HoldsGeneratedCodeToStricterRules) {
  for (const char* code : {"add.f32 a, a, a;", "sub.f64 B, B, B;", "mul.f32 a, a, a;", "add.rn.ftz.f32 a, a, a;",
                           "add.rn.sat.f32 a, a, a;", "sqrt.approx.f32 a, a;", "div.full.f32 a, a, a;", "trap;",
                           ".reg .b16 h; add.s16 h, h, h;", "abs.s32 a, a;", "abs.s64 B, B;", "neg.s32 a, a;",
                           "min.s32 a, a, b;", "max.s32 a, a, b;", "membar.cta;", "fence.sc.cta;"}) {
    SCOPED_TRACE(code);
    expect_clean([&] { load(kernel_with(code)); });
    expect_refusal("// Generated by cratonvm\n" + kernel_with(code), "not allowed in generated code");
  }
  expect_clean(
      [] { load("// Generated by cratonvm\n" + kernel_with("min.u32 a, a, b; max.s64 B, B, C; neg.s64 B, B;")); });
}

TEST(SimulatorRaces, GeneratedCodeNeedsAFenceOnEachSideOfAFlag) {
  // The second of two blocks to arrive reads what both have stored.
  const auto run = [](const std::string& readers_fence) {
    const std::string body =
        "st.global.u32 [T], t; membar.gl; atom.global.add.u32 a, [A+8], 1; setp.eq.u32 p, a, 0;"
        "@p ret;" +
        readers_fence + "ld.global.v2.u32 {a, b}, [A];";
    const CUfunction kernel = function_of(load("// Generated by cratonvm\n" + kernel_with(body)));
    EXPECT_OK(launch(kernel, line(2, 1), upload(std::vector<uint32_t>(3))));
    return cuCtxSynchronize();
  };
  expect_clean([&] { EXPECT_OK(run("membar.gl;")); });
  expect_violation("data race", [&] { EXPECT_EQ(run(""), CUDA_ERROR_LAUNCH_FAILED); });
}

TEST(SimulatorLoading, AsksPtxasToo) {
  CRATON_REQUIRE_TOOL("ptxas");
  std::string ptx = kernel_with("cvt.sat.s64.s32 B, t;");  // ptxas objects that this can never saturate.
  expect_clean([&] { load(ptx); });
  expect_refusal(ptx, "refused for sm_75: ptxas", with_ptxas());
}

struct Bug {
  const char* code;
  const char* message;
  CUresult error;
};

// Two blocks of 64 threads get 128 words of zeros. `s` is shared and `g` is global.
CUresult run_planted(const char* code) {
  std::string ptx = kernel_with(code,
                                ".shared .u32 s[64]; .global .u32 g; .const .u32 fixed = 1;"
                                ".func forever() { call forever; }");
  EXPECT_OK(launch(function_of(load(ptx)), line(2, 64), upload(std::vector<uint32_t>(128))));
  return cuCtxSynchronize();
}

void expect_caught(std::initializer_list<Bug> bugs) {
  for (const Bug& bug : bugs) {
    for (const char* seed : {"1", "2", "3", "4"}) {
      SCOPED_TRACE(bug.code);
      expect_violation(bug.message, [&] { EXPECT_EQ(run_planted(bug.code), bug.error); },
                       {{"CUDA_SIM_SEED", seed}, {"CUDA_SIM_WATCHDOG", "100000"}});
    }
  }
}

constexpr CUresult kFailed = CUDA_ERROR_LAUNCH_FAILED;
constexpr CUresult kIllegal = CUDA_ERROR_ILLEGAL_ADDRESS;

TEST(SimulatorChecks, CatchStrayAccesses) {
  expect_caught({
      {"st.global.u32 [T+4], 0;",
       "cuda-sim: violation in kernel k: PTX line 10, block (1,0,0) thread (63,0,0): out of bounds: 4 bytes at offset "
       "512 of allocation",
       kIllegal},
      {"ld.global.u8 a, [T+-1];", "1 bytes at offset -1 of", kIllegal},
      {"ld.global.u32 a, [g+4];", "at offset 4 of g (4 bytes)", kIllegal},
      {"ld.shared.u32 a, [s+256];", "at offset 256 of s (256 bytes)", kIllegal},
      {".local .u32 x; st.local.u32 [x+4], 0;", "at offset 4 of x (4 bytes)", kIllegal},
      {"ld.param.u64 B, [data+8];", "at offset 8 of data", kIllegal},
      {"mov.b64 B, 0; ld.global.u32 a, [B];", "0x0 is not a device address", kIllegal},
      {"ld.shared.u32 a, [A];", "is not a shared address", kIllegal},
      {"mov.b64 {a, b}, A; add.u32 a, a, 256; mov.b64 B, {a, b}; ld.u32 a, [B];", "out of bounds", kIllegal},
      {"ld.global.u32 a, [A+2];", "misaligned: 4 bytes at offset 2", CUDA_ERROR_MISALIGNED_ADDRESS},
      {"ld.global.v4.u32 {a, b, c, d}, [A+8];", "misaligned: 16 bytes", CUDA_ERROR_MISALIGNED_ADDRESS},
      {"ld.shared.u64 B, [s];", "misaligned: 8 bytes at offset 0 of s", CUDA_ERROR_MISALIGNED_ADDRESS},
      {"cvta.const.u64 B, fixed; st.u32 [B], 0;", "store to read-only memory", CUDA_ERROR_INVALID_ADDRESS_SPACE},
  });
}

TEST(SimulatorChecks, CatchRaces) {
  expect_caught({
      {"st.global.u32 [A], t;", "data race: this store of 4 bytes at offset 0", kFailed},
      {"ld.global.u32 a, [A]; setp.eq.u32 p, t, 77; @p st.global.u32 [A], 1;", "data race", kFailed},
      {"setp.eq.u32 p, t, 0; @p st.global.u8 [A+7], 1; ld.global.u32 a, [T];", "data race", kFailed},
      {"setp.eq.u32 p, t, 0; @p st.shared.u32 [s], 1; ld.shared.u32 a, [s];", "data race", kFailed},
      {"red.global.add.u32 [g], 1; setp.eq.u32 p, t, 9; @p ld.global.u32 a, [g];", "data race", kFailed},
      {"red.global.add.u32 [g], 1; bar.sync 0; setp.eq.u32 p, t, 9; @p ld.global.u32 a, [g];", "data race", kFailed},
      // A barrier orders one block only, a shuffle orders nothing, and bar.warp.sync orders one warp.
      {"setp.eq.u32 p, t, 0; @p st.u32 [A], 1; bar.sync 0; ld.u32 a, [A];", "data race", kFailed},
      {"st.u32 [T], 1; shfl.sync.bfly.b32 a, t, 1, 31, -1; xor.b64 T, T, 4; ld.u32 a, [T];", "data race", kFailed},
      {"st.u32 [T], 1; bar.warp.sync -1; xor.b64 T, T, 128; ld.u32 a, [T];", "data race", kFailed},
      {"ld.global.nc.u32 a, [T]; st.global.u32 [T], a;", "non-coherent load of memory that the launch writes", kFailed},
      {"st.global.u32 [T], 1; bar.sync 0; ld.global.nc.u32 a, [T];", "non-coherent load", kFailed},
  });
}

TEST(SimulatorChecks, CatchPoison) {
  expect_caught({
      {"add.u32 a, b, 1;\nst.global.u32 [T], a;",
       "poison reaches global memory; it comes from a register that was never set, first named on line 10", kFailed},
      {"ld.global.u32 a, [B];", "poison reaches an address", kFailed},
      {"setp.eq.u32 p, a, 0; @p ret;", "poison reaches a branch", kFailed},
      {"ld.shared.u32 a, [s]; red.global.add.u32 [A], a;", "a load of undefined memory", kFailed},
      {".local .u32 x; st.local.u8 [x], 0; ld.local.u32 a, [x]; st.u32 [T], a;", "undefined memory", kFailed},
      {"div.u32 a, 1, t; st.global.u32 [T], a;", "a division by zero", kFailed},
      {"rem.s32 a, 0x80000000, -1; st.global.u32 [T], a;", "MIN by -1", kFailed},
      {"setp.eq.u32 p, t, 3; @p exit; shfl.sync.down.b32 a, t, 1, 31, -1; st.u32 [T], a;",
       "thread (2,0,0): poison reaches global memory; it comes from a shuffle from an absent lane", kFailed},
  });
}

TEST(SimulatorChecks, CatchMisuseOfBarriersAndMasks) {
  expect_caught({
      {"setp.eq.u32 p, t, 70; @p ret; bar.sync 0;", "block (1,0,0) thread (6,0,0) has exited before this barrier",
       kFailed},
      {"setp.lt.u32 p, t, 32; @p bar.sync 0;\n@!p bar.sync 0;", "divergent barrier", kFailed},
      {"shfl.sync.idx.b32 a, t, 0, 31, 0xFFFF;", "bad mask: 0x0000ffff lacks the caller's own lane", kFailed},
      {"setp.eq.u32 p, t, 0; selp.b32 b, 3, -1, p; vote.sync.any.pred q, p, b;", "bad mask: not all lanes", kFailed},
      {"setp.ne.u32 p, t, 5; @p bar.warp.sync -1; bar.sync 0;", "bad mask: not all lanes", kFailed},
  });
}

TEST(SimulatorChecks, EndRunawayKernels) {
  expect_caught({
      {"L: bra L;", "still running after 100000 instructions", CUDA_ERROR_LAUNCH_TIMEOUT},
      {"call forever;", "the stack overflows in a call of forever", CUDA_ERROR_HARDWARE_STACK_ERROR},
      {"trap;", "trap", kFailed},
  });
}

TEST(SimulatorChecks, LetCorrectKernelsPass) {
  for (const char* code : {
           "cvt.u64.u32 B, t; add.u64 B, A, B; st.global.u8 [B], 1;",
           "st.u32 [T], 1; bar.sync 0; xor.b64 T, T, 128; ld.u32 a, [T]; bar.sync 0; st.u32 [T], a;",
           "st.u32 [T], 1; bar.warp.sync -1; xor.b64 T, T, 4; ld.u32 a, [T];",
           "red.global.min.u32 [A], t; ld.volatile.global.u32 a, [A]; st.volatile.global.u32 [A], t;",
           "setp.eq.u32 p, t, 70; @p ret; setp.lt.u32 p, t, 32; @p barrier.sync 0; @!p barrier.sync 0;",
           "ld.global.nc.u32 a, [g]; st.global.u32 [T], a;",
       }) {
    SCOPED_TRACE(code);
    expect_clean([&] { EXPECT_OK(run_planted(code)); });
  }
}

TEST(SimulatorChecks, TreatFreshGlobalMemoryAsPoisonThatCopiesMayCarry) {
  auto scenario = [] {
    CUdeviceptr fresh = allocate(64), copy = upload(std::vector<uint32_t>(16));
    EXPECT_OK(cuMemsetD32_v2(fresh, 5, 1));
    EXPECT_OK(cuMemcpyDtoD_v2(copy, fresh, 64));
    std::vector<uint32_t> seen = download<uint32_t>(copy, 16);
    EXPECT_EQ(seen[0], 5U);
    EXPECT_EQ(std::set(seen.begin(), seen.end()).size(), 16U);
    EXPECT_OK(launch(function_of(load(kernel_with("red.global.add.u32 [T], 1;"))), line(1, 2), copy));
    EXPECT_EQ(cuCtxSynchronize(), kFailed);
  };
  expect_violation("thread (1,0,0): poison reaches global memory; it comes from a load of undefined memory", scenario);
}

TEST(SimulatorOrder, DependsOnTheSeedAlone) {
  auto order = [](const char* seed) {
    auto scenario = [] {
      std::string ptx = kernel_with("atom.global.add.u32 a, [A], 1; st.global.u32 [T+4], a;");
      for (uint32_t ticket : run_on_zeros(ptx, line(8, 64), 513)) fmt::print(stderr, "{} ", ticket);
    };
    return simulate([&] { start(), scenario(); }, {{"CUDA_SIM_SEED", seed}}).err;
  };
  EXPECT_TRUE(order("1").starts_with("512 "));
  EXPECT_EQ(order("1"), order("1"));
  EXPECT_NE(order("1"), order("2"));
}

TEST(SimulatorOrder, EndsLoopsThatWatchForAnEarlierThread) {
  auto scenario = [] {
    std::string ptx = kernel_with(R"(setp.eq.u32 p, t, 100; @p red.global.max.u32 [A], 1; setp.le.u32 p, t, 100; @p ret;
                                     L: ld.volatile.global.u32 a, [A]; setp.eq.u32 p, a, 0; @p bra L;)");
    EXPECT_EQ(run_on_zeros(ptx, line(500, 32), 1)[0], 1U);
  };
  for (const char* seed : {"1", "2", "3"}) expect_clean(scenario, {{"CUDA_SIM_SEED", seed}});
}

TEST(SimulatorCounters, CountWhatRan) {
  Simulation simulation = expect_clean([] {
    // Six instructions come before the body, and a return after it. The second store is one word off a sector's start.
    std::string ptx = kernel_with("st.global.u32 [T], 1; st.global.u32 [T+260], 1;");
    run_on_zeros(ptx, line(2, 32), 200);
    run_on_zeros(ptx, line(1, 1), 100);
  });
  const std::map<std::string, uint64_t> expected = {
      {"/launches", 2},        {"/threads", 65},           {"/instructions", 65 * 9},
      {"/global_sectors", 20}, {"/bytes_to_device", 1200}, {"/bytes_to_host", 1200},
      {"/modules", 2},         {"/kernels/k/launches", 2}, {"/kernels/k/instructions", 65 * 9}};
  for (const auto& [name, value] : expected) EXPECT_EQ(simulation.counters.at(name), value) << name;
}

TEST(SimulatorCounters, KeepTheMostThatWasAllocatedAtOnce) {
  Simulation simulation = expect_clean([] {
    allocate(100);
    EXPECT_OK(cuMemFree_v2(allocate(700)));
    allocate(300);
  });
  EXPECT_EQ(simulation.counters.at("/peak_bytes"), 800U);
}

}  // namespace
}  // namespace craton::sim
