// What the fuzz targets share. Each is a program of its own, and defines try_input.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include <ketwarp/error.hpp>

namespace ketwarp::fuzz {

void try_input(std::string_view bytes);

// Of what a reader has accepted.
inline void require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "not true: %s\n", claim);
  std::abort();
}

}  // namespace ketwarp::fuzz

// A refusal is the only exception that may pass, and only if it does not blame ketwarp.
// NOLINTNEXTLINE(misc-definitions-in-headers): one file of each program includes this.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    ketwarp::fuzz::try_input({reinterpret_cast<const char*>(data), size});
  } catch (const ketwarp::Error& error) {
    ketwarp::fuzz::require(error.kind() != ketwarp::ErrorKind::internal, error.what());
  }
  return 0;
}
