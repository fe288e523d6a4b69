// What every pixel loop uses: processor dispatch, threads and reusable memory.
#pragma once

#include <cstring>
#include <vector>

#include "common/plane.h"

// Marks a function of plain loops that the compiler turns into vector code: NEON on Arm, and on x86 both
// AVX2 and SSE2, chosen when the module loads. CI looks for NEON in every function of the `hot` namespace.
#if defined(__x86_64__) && defined(__GLIBC__)
#define EDGE_KERNEL __attribute__((target_clones("avx2", "default")))
#define EDGE_VECTOR_PATH (__builtin_cpu_supports("avx2") ? "AVX2" : "SSE2")
#else
#define EDGE_KERNEL __attribute__((noinline))
#if defined(__ARM_NEON)
#define EDGE_VECTOR_PATH "NEON"
#elif defined(__SSE2__)
#define EDGE_VECTOR_PATH "SSE2"
#else
#define EDGE_VECTOR_PATH "scalar"
#endif
#endif

namespace edge {

using std::int16_t, std::int32_t, std::int64_t, std::uint16_t, std::uint32_t, std::uint8_t;

// Four numbers in one register, where the four are not a loop's steps.
using Four = float __attribute__((vector_size(16)));
constexpr Four four(float value) { return Four{value, value, value, value}; }
inline Four lesser(Four a, Four b) { return a < b ? a : b; }
inline Four greater(Four a, Four b) { return a > b ? a : b; }

// Calls work(index) for each index below `count`, in any order.
template <typename Work>
void for_tasks(int count, int threads, Work work) {
  if (threads <= 1 || count <= 1) {
    for (int index = 0; index < count; ++index) work(index);
    return;
  }
  // Always the whole team: OpenMP ends the threads that a smaller one leaves out.
#pragma omp parallel for num_threads(threads) schedule(dynamic)
  for (int index = 0; index < count; ++index) work(index);
}

// Calls work(begin, end) on bands that together cover [0, count). Results must not depend on the bands.
// A thread gets the same band in every step, and so finds the last step's rows in its own cache.
template <typename Work>
void for_bands(int count, int threads, Work work) {
  if (threads <= 1 || count <= 1) return work(0, count);
#pragma omp parallel for num_threads(threads) schedule(static)
  for (int band = 0; band < threads; ++band) {
    const int begin = int(int64_t{count} * band / threads), end = int(int64_t{count} * (band + 1) / threads);
    if (begin < end) work(begin, end);
  }
}

// Memory that outlives a call, so that a frame allocates nothing. Declare it `thread_local`.
template <typename T>
class Scratch {
 public:
  // Holds whatever the last call left. Out of line, or the compiler would look the thread up in inner loops.
  __attribute__((noinline)) T* get(std::size_t count) {
#ifdef EDGE_SANITIZE
    values_ = std::vector<T>(count);  // Room left by a larger frame would hide an overrun.
#endif
    if (values_.size() < count) values_.resize(count);
    return values_.data();
  }
  Plane<T> plane(int width, int height) { return {get(std::size_t(width) * height), width, height, width}; }

 private:
  std::vector<T> values_;
};

template <typename T>
inline T load(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

// Added in pairs within 32-bit words, which spares the vector code most of its shuffling.
inline uint32_t sum_of_four(const uint16_t* values) {
  const auto left = load<uint32_t>(values), right = load<uint32_t>(values + 2);
  return (left & 65535) + (left >> 16) + (right & 65535) + (right >> 16);
}

// Scharr's derivatives at x, 32 times the slope. Unlike Sobel's, their angle is right to within a degree.
struct Gradient {
  int16_t x, y;
};
inline Gradient scharr(const uint8_t* above, const uint8_t* row, const uint8_t* below, int x) {
  const int16_t falling = below[x + 1] - above[x - 1], rising = above[x + 1] - below[x - 1];
  return {int16_t(3 * (falling + rising) + 10 * (row[x + 1] - row[x - 1])),
          int16_t(3 * (falling - rising) + 10 * (below[x] - above[x]))};
}

// Calls visit(x) for every x in [begin, end), some twice: whole blocks only, the last one overlapping, since
// the compiler's scalar loop for a remainder can cost as much as the rest of the row.
template <typename Visit>
__attribute__((always_inline)) inline void for_each_in_blocks(int begin, int end, Visit visit) {
  constexpr int kBlock = 32;
  if (end - begin < kBlock) {
    for (int x = begin; x < end; ++x) visit(x);
    return;
  }
  const int whole = (end - begin) / kBlock * kBlock;
#pragma GCC ivdep
  for (int x = 0; x < whole; ++x) visit(begin + x);
  if (begin + whole == end) return;
#pragma GCC ivdep
  for (int x = 0; x < kBlock; ++x) visit(end - kBlock + x);
}

}  // namespace edge
