// Turns exceptions into statuses, and checks the plain arguments.
#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <string_view>
#include <type_traits>

#include <ketwarp.h>
#include <ketwarp/device.hpp>

#include "bindings/c/handles.hpp"
#include "linalg/runtime/interruption.hpp"

namespace ketwarp::c {

// For the exception that is being handled. Keeps its message for kw_last_error, and allocates nothing.
[[nodiscard]] kw_status status_of_exception();
// As Options::progress: false once the scope of this thread's call is cancelled.
[[nodiscard]] const std::function<bool(double)>& scope_goes_on();

// For the calls that also work in a cancelled scope.
template <class Work>
kw_status caught(const Work& work) {
  try {
    work();
    return KW_OK;
  } catch (...) {
    return status_of_exception();
  }
}

[[noreturn]] void refuse(std::string_view name, std::string_view fault);

// `results` are where `work` will put its new handles.
template <class Work, class... Handles>
kw_status guarded(const Work& work, Handles**... results) {
  ((results != nullptr ? void(*results = nullptr) : void()), ...);
  return caught([&] {
    if (((results == nullptr) || ...)) refuse("", "the pointer for a new handle is null");
    begin_call();
    const detail::ProgressWatch watch(&scope_goes_on());
    work();
  });
}

template <class T>
T& required(T* pointer, std::string_view name) {
  if (pointer == nullptr) refuse(name, "is null");
  return *pointer;
}

[[nodiscard]] inline std::string_view text_in(const char* text, std::string_view name) {
  return &required(text, name);
}
void give_text(std::string_view result, char* text, std::int64_t capacity, std::int64_t* length);

// More than any memory holds.
inline constexpr std::int64_t kLongestList = std::int64_t{1} << 44;

// Refuses a number below 0 or above `most`.
std::size_t checked_count(std::int64_t count, std::string_view name, std::int64_t most = kLongestList);
std::size_t checked_index(std::int64_t index, std::size_t size, std::string_view things);
void require_count(std::int64_t count, std::string_view name, std::uint64_t expected);
// The numbers in a table.
[[nodiscard]] std::int64_t table_size(std::int64_t rows, std::int64_t columns);

void check_list(const void* data, std::int64_t count, std::string_view name, std::int64_t most,
                std::size_t alignment);

template <class T>
std::span<T> list(T* data, std::int64_t count, std::string_view name, std::int64_t most = kLongestList) {
  check_list(static_cast<const void*>(data), count, name, most, alignof(T));
  return {data, static_cast<std::size_t>(count)};
}

template <class Real>
auto complex_list(Real* data, std::int64_t count, std::string_view name, std::int64_t most = kLongestList) {
  using Complex = std::conditional_t<std::is_const_v<Real>, const std::complex<double>, std::complex<double>>;
  return list(reinterpret_cast<Complex*>(data), count, name, most);
}

// The constants of the header count from 0, in the order of `values`.
template <class Enum>
Enum chosen(std::int32_t code, std::string_view name, std::initializer_list<Enum> values) {
  return values.begin()[checked_count(code, name, std::ssize(values) - 1)];
}

[[nodiscard]] Device device_of(std::int32_t device);

}  // namespace ketwarp::c
