#include "core/simd/level.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

namespace bayesift::simd {
namespace {

Level supported_level() {
#ifdef BAYESIFT_X86_LEVELS
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
    return Level::avx512;
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return Level::avx2;
#endif
  return Level::baseline;
}

Level allowed_level() {
  const char* setting = std::getenv("BAYESIFT_SIMD");  // NOLINT(concurrency-mt-unsafe): read once
  const std::string_view name = setting == nullptr ? "" : setting;
  if (name == "baseline") return Level::baseline;
  return name == "avx2" ? Level::avx2 : Level::avx512;
}

}  // namespace

Level level() {
  static const Level chosen = std::min(supported_level(), allowed_level());
  return chosen;
}

}  // namespace bayesift::simd
