// The run-time choice among the instruction sets that kernels are compiled for.
#pragma once

// GCC misaligns AVX stack slots on Windows, so that platform keeps the baseline.
#if defined(__x86_64__) && !defined(_WIN32)
#define BAYESIFT_X86_LEVELS
#endif

namespace bayesift::simd {

enum class Level { baseline, avx2, avx512 };

// The best level this processor has, capped by the environment variable BAYESIFT_SIMD
// ("baseline" or "avx2"), which is read once.
Level level();

template <class T>
T select(T baseline, T avx2, T avx512) {
  const Level chosen = level();
  if (chosen == Level::avx512) return avx512;
  return chosen == Level::avx2 ? avx2 : baseline;
}

}  // namespace bayesift::simd

// The version of a kernel from for_each_level.h that suits this processor.
#ifdef BAYESIFT_X86_LEVELS
#define BAYESIFT_SELECT(...) \
  ::bayesift::simd::select(baseline::__VA_ARGS__, avx2::__VA_ARGS__, avx512::__VA_ARGS__)
#else
#define BAYESIFT_SELECT(...) (baseline::__VA_ARGS__)
#endif
