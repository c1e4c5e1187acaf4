#include "bindings/c/guard.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <new>
#include <utility>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

namespace ketwarp::c {
namespace {

thread_local std::array<char, 4096> last_error = {};

kw_status fail(kw_status status, std::string_view message) {
  std::size_t length = std::min(message.size(), last_error.size() - 1);
  const auto continues_a_character = [](char byte) { return (static_cast<unsigned char>(byte) >> 6) == 2; };
  while (length > 0 && length < message.size() && continues_a_character(message[length])) --length;
  last_error[message.copy(last_error.data(), length)] = '\0';
  return status;
}

kw_status status_of(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::invalid_input: return KW_INVALID_INPUT;
    case ErrorKind::unsupported: return KW_UNSUPPORTED;
    case ErrorKind::out_of_memory: return KW_OUT_OF_MEMORY;
    case ErrorKind::no_device: return KW_NO_DEVICE;
    case ErrorKind::device_fault: return KW_DEVICE_FAULT;
    case ErrorKind::cancelled: return KW_CANCELLED;
    case ErrorKind::numerical: return KW_NUMERICAL;
    case ErrorKind::internal: break;
  }
  return KW_INTERNAL;
}

}  // namespace

kw_status status_of_exception() {
  try {
    throw;
  } catch (const abi::__forced_unwind&) {
    throw;  // The host is cancelling this thread, and stopping that would abort the process.
  } catch (const HandleError& error) {
    return fail(KW_INVALID_HANDLE, error.what());
  } catch (const Error& error) {
    return fail(status_of(error.kind()), error.what());
  } catch (const std::bad_alloc&) {
    return fail(KW_OUT_OF_MEMORY, "the CPU has no memory left");
  } catch (const std::length_error&) {
    return fail(KW_OUT_OF_MEMORY, "the result is larger than any memory");
  } catch (const std::filesystem::filesystem_error& error) {
    return fail(KW_INVALID_INPUT, error.what());
  } catch (const std::exception& error) {
    return fail(KW_INTERNAL, error.what());
  } catch (...) {
    return fail(KW_INTERNAL, "an exception of unknown type");
  }
}

// Never destroyed, as the host may call in while it exits.
const std::function<bool(double)>& scope_goes_on() {
  static const auto* const goes_on = new std::function([](double /*done*/) { return !is_cancelled(); });
  return *goes_on;
}

void refuse(std::string_view name, std::string_view fault) {
  throw Error(ErrorKind::invalid_input,
              name.empty() ? std::string(fault) : fmt::format("'{}' {}", name, fault));
}

void give_text(std::string_view result, char* text, std::int64_t capacity, std::int64_t* length) {
  required(length, "length") = std::ssize(result);
  const std::span<char> room = list(text, capacity, "text");
  if (room.empty()) return;
  if (room.size() <= result.size())
    refuse("text", fmt::format("needs a capacity of {}, not {}", result.size() + 1, capacity));
  room[result.copy(room.data(), result.size())] = '\0';
}

std::size_t checked_count(std::int64_t count, std::string_view name, std::int64_t most) {
  if (count < 0 || count > most) refuse(name, fmt::format("must be from 0 to {}, not {}", most, count));
  return static_cast<std::size_t>(count);
}

std::size_t checked_index(std::int64_t index, std::size_t size, std::string_view things) {
  if (index < 0 || std::cmp_greater_equal(index, size))
    refuse("index", fmt::format("is {}, but the number of {} is {}", index, things, size));
  return static_cast<std::size_t>(index);
}

void require_count(std::int64_t count, std::string_view name, std::uint64_t expected) {
  if (std::cmp_not_equal(count, expected)) refuse(name, fmt::format("must be {}, not {}", expected, count));
}

std::int64_t table_size(std::int64_t rows, std::int64_t columns) {
  checked_count(rows, "rows", kLongestList / std::max<std::int64_t>(columns, 1));
  return rows * columns;
}

void check_list(const void* data, std::int64_t count, std::string_view name, std::int64_t most,
                std::size_t alignment) {
  if (count < 0 || count > most) refuse(name, fmt::format("may have 0 to {} entries, not {}", most, count));
  if (count > 0 && data == nullptr) refuse(name, "is null");
  if (reinterpret_cast<std::uintptr_t>(data) % alignment != 0)
    refuse(name, fmt::format("is not aligned to {} bytes", alignment));
}

Device device_of(std::int32_t device) {
  if (device < KW_CPU) refuse("device", fmt::format("must be KW_CPU or a GPU's number, not {}", device));
  return device == KW_CPU ? Device::cpu() : Device::gpu(device);
}

}  // namespace ketwarp::c

const char* kw_last_error() { return ketwarp::c::last_error.data(); }
