#pragma once

#include <array>
#include <cstdint>

// What coefficients.sollya prints. A polynomial lists its lowest power first; the figure beside it is its relative
// error.
namespace craton::maths {

// e^x - 1 = x + x^2/2 + x^3 P(x), for |x| <= ln 2 / 2: 2^-61.
inline constexpr std::array kExp = {
    0x1.5555555555559p-3,  0x1.555555555554ap-5,  0x1.111111110f651p-7,  0x1.6c16c16c1c0ccp-10, 0x1.a01a01b005b55p-13,
    0x1.a01a01873164ap-16, 0x1.71ddf808ef2f4p-19, 0x1.27e521b843b61p-22, 0x1.af5f387fc3188p-26, 0x1.1f044a882a953p-29};
// 2 atanh(x/2) = x + x^3 P(x^2), for |x| <= 0.3432: 2^-59.
inline constexpr std::array kLog = {0x1.5555555555592p-4,  0x1.999999997ff2bp-7,  0x1.24924941e0829p-9,
                                    0x1.c71c5214811cdp-12, 0x1.74663d04574f6p-14, 0x1.39a1e2daf37a5p-16,
                                    0x1.2f041b8e6ae61p-18};
// The same = x + x^3/12 + x^5 P(x^2): 2^-73.
inline constexpr std::array kPreciseLog = {0x1.9999999999996p-7,  0x1.2492492492f4cp-9,  0x1.c71c71c597639p-12,
                                           0x1.745d1828e749ep-14, 0x1.3b1364e71b3e8p-16, 0x1.11206ad8481cfp-18,
                                           0x1.de3e17473b062p-21, 0x1.eac0abbd6658dp-23};
// sin x = x - x^3/6 + x^5 P(x^2), for |x| <= 0.786: 2^-63.
inline constexpr std::array kSin = {0x1.1111111111069p-7,  -0x1.a01a019ffe4c3p-13, 0x1.71de3a3394509p-19,
                                    -0x1.ae642c2f1e15p-26, 0x1.6109a01d70035p-33,  -0x1.9feb8f6fdc6bfp-41};
// cos x = 1 - x^2/2 + x^4 P(x^2), likewise: 2^-63.
inline constexpr std::array kCos = {0x1.555555555554bp-5,   -0x1.6c16c16c1500cp-10, 0x1.a01a019c8d949p-16,
                                    -0x1.27e4f7f008783p-22, 0x1.1ee9da88f4795p-29,  -0x1.8fa5c165deabdp-37};
// atan x = x + x^3 P(x^2), for |x| <= 0.4143: 2^-63.
inline constexpr std::array kAtan = {-0x1.5555555555554p-2, 0x1.99999999995bep-3,  -0x1.24924924720fep-3,
                                     0x1.c71c71b5f20a3p-4,  -0x1.745d14907df9ep-4, 0x1.3b136b01edb28p-4,
                                     -0x1.110c494894a3p-4,  0x1.e16f24c99bc62p-5,  -0x1.ab6cc8065162ap-5,
                                     0x1.70aee49c1d36bp-5,  -0x1.11b1742cdd64cp-5, 0x1.efed15962cc89p-7};

// Each is a sum of ever smaller parts.
inline constexpr std::array kLn2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
inline constexpr std::array kLog10OfE = {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57};
inline constexpr std::array kHalfPi = {0x1.921fb54442d18p0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110};
inline constexpr std::array kThird = {0x1.5555555555555p-2, 0x1.5555555555555p-56};

// The bits of 2 / pi. The point comes after the first word.
inline constexpr std::array<uint64_t, 20> kTwoOverPi = {0,
                                                        0xA2F9836E4E441529,
                                                        0xFC2757D1F534DDC0,
                                                        0xDB6295993C439041,
                                                        0xFE5163ABDEBBC561,
                                                        0xB7246E3A424DD2E0,
                                                        0x06492EEA09D1921C,
                                                        0xFE1DEB1CB129A73E,
                                                        0xE88235F52EBB4484,
                                                        0xE99C7026B45F7E41,
                                                        0x3991D639835339F4,
                                                        0x9C845F8BBDF9283B,
                                                        0x1FF897FFDE05980F,
                                                        0xEF2F118B5A0A6D1F,
                                                        0x6D367ECF27CB09B7,
                                                        0x4F463F669E5FEA2D,
                                                        0x7527BAC7EBE5F17B,
                                                        0x3D0739F78A5292EA,
                                                        0x6BFB5FB11F8D5D08,
                                                        0x56033046FC7B6BAB};

}  // namespace craton::maths
