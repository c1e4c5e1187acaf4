#pragma once

#include <memory>
#include <span>
#include <vector>

#include <ketwarp/array.hpp>

#include "kernels/sector/sector_kernels.hpp"
#include "linalg/runtime/memory.hpp"
#include "simulator/placement/placement.hpp"
#include "simulator/spaces/sector/sector.hpp"

namespace ketwarp::detail {

// Owns a device's copies of tables, and its scratch memory, until the work that reads them is done.
class DeviceTables {
 public:
  DeviceTables(SectorKernels& kernels, Device device) : kernels_(kernels), device_(device) {}
  DeviceTables(const DeviceTables&) = delete;
  DeviceTables& operator=(const DeviceTables&) = delete;
  ~DeviceTables() { kernels_.drain(); }

  template <class T>
  [[nodiscard]] T* allocate(std::size_t count) {
    return static_cast<T*>(buffers_.emplace_back(device_, count * sizeof(T)).data());
  }
  template <class Values>
  [[nodiscard]] const typename Values::value_type* upload(const Values& values) {
    auto* const copy = allocate<typename Values::value_type>(values.size());
    kernels_.copy(copy, values.data(), std::span(values).size_bytes());
    return copy;
  }
  template <class T>
  [[nodiscard]] std::vector<T> download(const T* values, std::size_t count) const {
    std::vector<T> copy(count);
    kernels_.copy(copy.data(), values, count * sizeof(T));
    return copy;
  }

 private:
  SectorKernels& kernels_;
  Device device_;
  std::vector<Buffer> buffers_;
};

// Of one vector, and no work.
[[nodiscard]] Demand sector_demand(const Sector& sector, bool is_complex);

// A sector on a device: how its vectors are stored there, and the kernels that work on them.
class SectorStorage {
 public:
  SectorStorage(Placement placement, const Sector& sector, bool is_complex);

  [[nodiscard]] const Placement& placement() const { return placement_; }
  [[nodiscard]] const Sector& sector() const { return sector_; }
  [[nodiscard]] bool is_complex() const { return like_.is_complex; }
  [[nodiscard]] SectorKernels& kernels() const { return *kernels_; }
  [[nodiscard]] DeviceTables tables() const { return {*kernels_, placement_.backend->device()}; }
  void synchronize() const { placement_.backend->synchronize(); }

  // With its tables on the device, and on the host.
  [[nodiscard]] const SectorBasis& basis() const { return basis_; }
  [[nodiscard]] const SectorBasis& host_basis() const { return host_basis_; }

  // For checks of memory.
  [[nodiscard]] Demand demand(int vectors, std::string_view purpose) const;
  // Uninitialised: `counts` vectors along one further axis.
  [[nodiscard]] Array allocate(std::vector<std::int64_t> counts) const;
  // One such vector, or those along the first of two axes.
  [[nodiscard]] SectorVectors vectors(const Array& array) const;
  [[nodiscard]] SectorVectors vectors(const Amplitudes& states) const;
  [[nodiscard]] PlacedVector placed(const Array& vector) const {
    return {vectors(vector), sector_.kinds, basis_};
  }

  // The doubles of scratch memory that queue_overlaps() takes for each member.
  [[nodiscard]] u32 overlap_parts() const;
  // sums[member] becomes the real part of <a|b>.
  void queue_overlaps(const SectorVectors& a, const SectorVectors& b, double* parts, double* sums) const;

 private:
  Placement placement_;
  Sector sector_;
  SectorVectors like_;
  std::unique_ptr<SectorKernels> kernels_;
  DeviceTables tables_;
  std::vector<u64> row_ranks_;
  std::vector<u64> column_ranks_;
  SectorBasis host_basis_;
  SectorBasis basis_;
};

using SharedStorage = std::shared_ptr<const SectorStorage>;

// The overlaps of up to `most` vectors at a time, on the host.
class OverlapReader {
 public:
  OverlapReader(SharedStorage storage, u32 most);

  // The real part of <a|b> for each member of `a`. `b` is one vector.
  [[nodiscard]] std::vector<double> operator()(const SectorVectors& a, SectorVectors b) const;

 private:
  SharedStorage storage_;
  DeviceTables tables_;
  double* parts_;
  double* sums_;
};

}  // namespace ketwarp::detail
