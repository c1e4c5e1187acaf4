#include "simulator/rows/row_runner.hpp"

#include <utility>
#include <vector>

#include "linalg/runtime/gpu.hpp"
#include "simulator/placement/placement.hpp"

namespace ketwarp::detail {
namespace {

RowTable table_of(const Array& array) {
  const long reals = is_complex(array.dtype()) ? 2 : 1;
  return {.data = array.data(),
          .row_stride = array.rank() == 1 ? 0 : reals * array.strides().front(),
          .column_stride = reals * array.strides().back(),
          .is_single = size_of(array.dtype()) == reals * sizeof(float)};
}

// Stands in for the arrays that are on another device.
class Staging {
 public:
  Staging(Device device, void* stream) : device_(device), stream_(stream) {}

  RowTable to_read(const Array& array) {
    if (array.size() == 0) return {};
    return table_of(is_at_hand(array) ? array : copies_.emplace_back(array.to(device_)));
  }

  RowTable to_write(const Array& array) {
    if (array.size() == 0) return {};
    if (is_at_hand(array)) return table_of(array);
    return table_of(results_.emplace_back(array, Array::empty(array.shape(), array.dtype(), device_)).second);
  }

  RowArguments arguments(const ModelArguments& given, std::size_t rows,
                         RowTable (Staging::*use)(const Array&)) {
    return {(this->*use)(given.inputs), (this->*use)(given.weights), (this->*use)(given.amplitudes),
            given.weights.rank() == 2 ? rows / given.weights.extent(0) : rows};
  }

  // Null unless it is a stream of this device.
  [[nodiscard]] void* stream() const { return has_arrays_ ? stream_ : nullptr; }

  void write_back() const {
    for (const auto& [theirs, own] : results_) theirs.assign(own);
  }

 private:
  bool is_at_hand(const Array& array) {
    const bool is_here = array.device() == device_;
    has_arrays_ |= is_here;
    if (!is_here && array.device().is_gpu()) gpu_wait(array.device().index(), stream_);
    return is_here;
  }

  Device device_;
  void* stream_;
  bool has_arrays_ = false;
  std::vector<Array> copies_;
  std::vector<std::pair<Array, Array>> results_;
};

}  // namespace

std::optional<RowRunner> RowRunner::load(std::shared_ptr<const RowProgram> program, const Options& options) {
  const Device device = device_of(options);
  std::unique_ptr<RowKernels> kernels =
      device.is_gpu() ? make_gpu_row_kernels(*program, dtype_of(options), device.index())
                      : make_cpu_row_kernels(std::move(program), dtype_of(options), options.threads);
  if (!kernels) return std::nullopt;
  return RowRunner(device, std::move(kernels));
}

bool RowRunner::run(const RowArrays& arrays, void* stream) {
  Staging staging(device_, stream);
  const RowCall call = {
      .rows = arrays.rows,
      .at = staging.arguments(arrays.at, arrays.rows, &Staging::to_read),
      .outputs = staging.to_write(arrays.outputs),
      .goes_back = arrays.cotangents.size() != 0,
      .cotangents = staging.to_read(arrays.cotangents),
      .derivatives = staging.arguments(arrays.derivatives, arrays.rows, &Staging::to_write)};
  if (!kernels_->run(call, staging.stream())) return false;
  staging.write_back();
  return true;
}

}  // namespace ketwarp::detail
