// Storage that starts on a cache line, so that no vector load straddles two.
#pragma once

#include <cstddef>
#include <new>
#include <vector>

#include "core/base/views.h"

namespace bayesift {

constexpr Index kCacheLineBytes = 64;

template <class T>
struct AlignedAllocator {
  using value_type = T;
  AlignedAllocator() = default;
  template <class U>
  explicit AlignedAllocator(const AlignedAllocator<U>& /*other*/) {}
  T* allocate(std::size_t count) {
    return static_cast<T*>(::operator new (count * sizeof(T), std::align_val_t{kCacheLineBytes}));
  }
  void deallocate(T* data, std::size_t /*count*/) {
    ::operator delete (data, std::align_val_t{kCacheLineBytes});
  }
  bool operator==(const AlignedAllocator& /*other*/) const { return true; }
  bool operator!=(const AlignedAllocator& /*other*/) const { return false; }
};

template <class T>
using Aligned = std::vector<T, AlignedAllocator<T>>;
using Buffer = Aligned<double>;

// The smallest count of doubles, not below `count`, that fills whole cache lines.
constexpr Index padded(Index count) { return (count + 7) / 8 * 8; }

// How many blocks of `block` items hold `count` items.
constexpr Index block_count(Index count, Index block) { return (count + block - 1) / block; }

}  // namespace bayesift
