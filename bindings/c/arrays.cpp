// Making, describing, moving and viewing arrays.
#include <algorithm>

#include <fmt/core.h>

#include <ketwarp/npy.hpp>

#include "bindings/c/objects.hpp"

using namespace ketwarp;
using namespace ketwarp::c;

namespace {

// By the header's constants.
constexpr std::initializer_list<DType> kDTypes = {DType::complex128, DType::complex64, DType::float64,
                                                  DType::float32};

DType dtype_of(int32_t dtype) { return chosen(dtype, "dtype", kDTypes); }

template <class Number>
std::vector<Number> for_each_axis(const Number* numbers, int64_t rank, std::string_view name) {
  const auto given = list(numbers, rank, name, KW_MAX_RANK);
  return {given.begin(), given.end()};
}

void give_axes(const std::vector<int64_t>& numbers, int64_t* result, int64_t capacity,
               std::string_view name) {
  const auto room = list(result, capacity, name);
  if (room.size() < numbers.size())
    refuse(name, fmt::format("needs a capacity of {}, not {}", numbers.size(), capacity));
  std::ranges::copy(numbers, room.begin());
}

}  // namespace

kw_status kw_array_zeros(const int64_t* shape, int64_t rank, int32_t dtype, int32_t device,
                         kw_array** array) {
  return made(array, [&] {
    return Array::zeros(for_each_axis(shape, rank, "shape"), dtype_of(dtype), device_of(device));
  });
}

kw_status kw_array_identity(int64_t order, int32_t dtype, int32_t device, kw_array** array) {
  return made(array, [&] { return Array::identity(order, dtype_of(dtype), device_of(device)); });
}

kw_status kw_array_wrap(void* data, const int64_t* shape, const int64_t* strides, int64_t rank, int32_t dtype,
                        int32_t device, kw_array** array) {
  return made(array, [&] {
    const DType type = dtype_of(dtype);
    check_list(data, 0, "data", 0, size_of(type) / (is_complex(type) ? 2 : 1));
    return Array::wrap(data, for_each_axis(shape, rank, "shape"), type, device_of(device),
                       for_each_axis(strides, strides == nullptr ? 0 : rank, "strides"));
  });
}

kw_status kw_array_copy(const kw_array* array, int32_t dtype, int32_t device, kw_array** copy) {
  return made(copy, [&] {
    const Array source = copy_of(array, "array");
    Array result = Array::empty(source.shape(), dtype_of(dtype), device_of(device));
    result.assign(source);
    return result;
  });
}

kw_status kw_array_read_npy(const char* path, int32_t device, kw_array** array) {
  return made(array, [&] { return read_npy(text_in(path, "path"), device_of(device)); });
}

kw_status kw_array_write_npy(const kw_array* array, const char* path) {
  return guarded([&] { write_npy(text_in(path, "path"), copy_of(array, "array")); });
}

kw_status kw_array_rank(const kw_array* array, int64_t* rank) {
  return computed(rank, "rank", [&] { return Held(array, "array")->rank(); });
}

kw_status kw_array_shape(const kw_array* array, int64_t* shape, int64_t capacity) {
  return guarded([&] { give_axes(Held(array, "array")->shape(), shape, capacity, "shape"); });
}

kw_status kw_array_strides(const kw_array* array, int64_t* strides, int64_t capacity) {
  return guarded([&] { give_axes(Held(array, "array")->strides(), strides, capacity, "strides"); });
}

kw_status kw_array_dtype(const kw_array* array, int32_t* dtype) {
  return computed(dtype, "dtype", [&] {
    return std::ranges::find(kDTypes, Held(array, "array")->dtype()) - kDTypes.begin();
  });
}

kw_status kw_array_device(const kw_array* array, int32_t* device) {
  return computed(device, "device", [&] {
    const Device found = Held(array, "array")->device();
    return found.is_gpu() ? found.index() : KW_CPU;
  });
}

kw_status kw_array_data(const kw_array* array, void** data) {
  return computed(data, "data", [&] { return Held(array, "array")->data(); });
}

kw_status kw_array_copy_to_host(const kw_array* array, void* destination, int64_t bytes) {
  return guarded([&] {
    copy_of(array, "array").copy_to_host(list(static_cast<std::byte*>(destination), bytes, "destination"));
  });
}

kw_status kw_array_copy_from_host(const kw_array* array, const void* source, int64_t bytes) {
  return guarded([&] {
    copy_of(array, "array").copy_from_host(list(static_cast<const std::byte*>(source), bytes, "source"));
  });
}

kw_status kw_array_assign(const kw_array* array, const kw_array* source) {
  return guarded([&] { copy_of(array, "array").assign(copy_of(source, "source")); });
}

kw_status kw_array_slice(const kw_array* array, int32_t axis, int64_t begin, int64_t end, int64_t step,
                         kw_array** view) {
  return made(view, [&] { return Held(array, "array")->slice(axis, begin, end, step); });
}

kw_status kw_array_at(const kw_array* array, int32_t axis, int64_t index, kw_array** view) {
  return made(view, [&] { return Held(array, "array")->at(axis, index); });
}

kw_status kw_array_transpose(const kw_array* array, kw_array** view) {
  return made(view, [&] { return Held(array, "array")->transposed(); });
}

kw_status kw_array_permute(const kw_array* array, const int32_t* axes, int64_t rank, kw_array** view) {
  return made(view, [&] { return Held(array, "array")->permuted(for_each_axis(axes, rank, "axes")); });
}

kw_status kw_array_diagonal(const kw_array* array, kw_array** view) {
  return made(view, [&] { return Held(array, "array")->diagonal(); });
}

kw_status kw_array_reshape(const kw_array* array, const int64_t* shape, int64_t rank, kw_array** view) {
  return made(view, [&] { return Held(array, "array")->reshape(for_each_axis(shape, rank, "shape")); });
}

kw_status kw_array_as_complex(const kw_array* array, kw_array** view) {
  return made(view, [&] { return Held(array, "array")->interleaved_as_complex(); });
}
