#pragma once

// What things take on the CPU, in nanoseconds, until a loop's own times are known.
namespace craton::offload::prices {

// One operation of the IR.
inline constexpr double kInterpretedOperation = 2;
inline constexpr double kCompiledOperation = 0.4;
inline constexpr double kKernelOperation = 0.1;  // On one core, with SIMD.

inline constexpr double kCompile = 20e6;  // Of a kernel.
inline constexpr double kStartOnCores = 2000;

// To find an object and check its class.
inline constexpr double kInspectedObject = 2;
// To gather; what is written also comes back.
inline constexpr double kCopiedField = 1.5;
inline constexpr double kCopiedRow = 10;
inline constexpr double kCopiedByteOfRow = 0.35;
inline constexpr double kFactorForWriting = 2.5;
// To make an object that a kernel has described, and store it.
inline constexpr double kStoredObject = 20;
// Into a private copy of a flat array, or out of one.
inline constexpr double kCopiedByte = 0.05;

}  // namespace craton::offload::prices
