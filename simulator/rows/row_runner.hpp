// A row's program on a device, between arrays that lie anywhere.
#pragma once

#include <memory>
#include <optional>

#include <ketwarp/model.hpp>

#include "kernels/rows/row_kernels.hpp"

namespace ketwarp::detail {

// With the shapes that Model documents, already checked. It goes back if there are cotangents.
struct RowArrays {
  std::size_t rows = 0;
  ModelArguments at = {};
  Array outputs = {};
  Array cotangents = {};
  ModelArguments derivatives = {};
};

class RowRunner {
 public:
  // `options` names a back end. Nothing, if its device has no room for a row.
  [[nodiscard]] static std::optional<RowRunner> load(std::shared_ptr<const RowProgram> program,
                                                     const Options& options);

  [[nodiscard]] Device device() const { return device_; }
  // Arrays on that device stay where they are. False as for RowKernels.
  [[nodiscard]] bool run(const RowArrays& arrays, void* stream);

 private:
  RowRunner(Device device, std::unique_ptr<RowKernels> kernels)
      : device_(device), kernels_(std::move(kernels)) {}

  Device device_;
  std::unique_ptr<RowKernels> kernels_;
};

}  // namespace ketwarp::detail
