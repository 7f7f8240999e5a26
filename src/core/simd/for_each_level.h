// Compiles one kernel source once per instruction set, with internal linkage and no compiler flag:
//
//   #define BAYESIFT_KERNEL_SOURCE "core/simd/linear_lanes.h"
//   #include "core/simd/for_each_level.h"
//   ... BAYESIFT_SELECT(dot)(x, y, n) ...
//
// A kernel source is named *_lanes.h. It has no include guard, includes only other kernel sources,
// and marks every function BAYESIFT_KERNEL (an entry point) or BAYESIFT_INLINE.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "core/base/views.h"
#include "core/simd/level.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

#define BAYESIFT_KERNEL BAYESIFT_TARGET inline
#define BAYESIFT_INLINE BAYESIFT_TARGET __attribute__((always_inline)) inline
#define BAYESIFT_UNROLL _Pragma("GCC unroll 32")

namespace bayesift {
namespace {  // NOLINT(cert-dcl59-cpp): each including file must get private copies

#define BAYESIFT_VECTOR_BYTES 16
#define BAYESIFT_TARGET
namespace baseline {
#include "core/simd/vector_lanes.h"
#include BAYESIFT_KERNEL_SOURCE
}  // namespace baseline
#undef BAYESIFT_VECTOR_BYTES
#undef BAYESIFT_TARGET

#ifdef BAYESIFT_X86_LEVELS
#define BAYESIFT_VECTOR_BYTES 32
#define BAYESIFT_TARGET __attribute__((target("avx2,fma")))
namespace avx2 {
#include "core/simd/vector_lanes.h"
#include BAYESIFT_KERNEL_SOURCE
}  // namespace avx2
#undef BAYESIFT_VECTOR_BYTES
#undef BAYESIFT_TARGET

#define BAYESIFT_VECTOR_BYTES 64
#define BAYESIFT_TARGET __attribute__((target("avx2,fma,avx512f,avx512dq,avx512bw,avx512vl")))
namespace avx512 {
#include "core/simd/vector_lanes.h"
#include BAYESIFT_KERNEL_SOURCE
}  // namespace avx512
#undef BAYESIFT_VECTOR_BYTES
#undef BAYESIFT_TARGET
#endif

}  // namespace
}  // namespace bayesift
