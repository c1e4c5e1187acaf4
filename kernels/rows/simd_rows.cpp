// Highway compiles this file once for each instruction set.
#include "kernels/rows/simd_rows.hpp"

#include "kernels/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/rows/simd_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ketwarp::detail::HWY_NAMESPACE {

constexpr u64 kBytes = std::clamp<u64>(HWY_MAX_BYTES, 16, kRowVectorBytes);

template <class Real>
HWY_INLINE bool run_lanes(const RowWork& work, u8* workspace, void* vectors, u64 first_row) {
  using Team = LaneTeam<Real, kBytes>;
  const Team team;
  return RowJob<Team>(team, work, workspace, static_cast<typename RowJob<Team>::Value*>(vectors), first_row)
      .run();
}

u64 vector_bytes() { return kBytes; }
bool lanes_double(const RowWork& work, u8* workspace, void* vectors, u64 first_row) {
  return run_lanes<double>(work, workspace, vectors, first_row);
}
bool lanes_float(const RowWork& work, u8* workspace, void* vectors, u64 first_row) {
  return run_lanes<float>(work, workspace, vectors, first_row);
}

}  // namespace ketwarp::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ketwarp::detail {

HWY_EXPORT(vector_bytes);
HWY_EXPORT(lanes_double);
HWY_EXPORT(lanes_float);

u64 row_lanes(u64 real_bytes) { return HWY_DYNAMIC_DISPATCH(vector_bytes)() / real_bytes; }

bool run_row_lanes(u64 real_bytes, const RowWork& work, u8* workspace, void* vectors, u64 first_row) {
  if (real_bytes == sizeof(float))
    return HWY_DYNAMIC_DISPATCH(lanes_float)(work, workspace, vectors, first_row);
  return HWY_DYNAMIC_DISPATCH(lanes_double)(work, workspace, vectors, first_row);
}

}  // namespace ketwarp::detail
#endif
