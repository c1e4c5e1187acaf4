// In training, the way back follows the way there at the same point, so the rows' final states are kept for
// it.
#pragma once

#include "kernels/rows/row_job.hpp"
#include "kernels/rows/row_kernels.hpp"

namespace ketwarp::detail {

class KeptStates {
 public:
  // RowWork::kept for this call. Nothing is kept until a call has gone back.
  [[nodiscard]] u8* begin(const RowView& program, const RowCall& call, Device device, u64 real_bytes,
                          u64 lanes) {
    constexpr u64 kMostBytes = u64{1} << 28;
    const u64 bytes = (call.rows + lanes - 1) / lanes * kept_bytes(program, real_bytes, lanes);
    if (call.goes_back) {
      is_wanted_ |= call.outputs.data == nullptr;
      return rows_ == call.rows ? static_cast<u8*>(memory_.data()) : nullptr;
    }
    rows_ = 0;
    if (!is_wanted_ || program.takes_amplitudes || program.gives == RowOutputs::angles || bytes > kMostBytes)
      return nullptr;
    make_room(memory_, device, bytes);
    return static_cast<u8*>(memory_.data());
  }

  // Once all its work is done.
  void end(const RowWork& work) {
    if (work.kept != nullptr) rows_ = work.call.rows;
  }

 private:
  bool is_wanted_ = false;
  u64 rows_ = 0;  // that the memory holds
  Buffer memory_;
};

}  // namespace ketwarp::detail
