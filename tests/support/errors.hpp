#pragma once

#include <string>
#include <string_view>

#include <gtest/gtest.h>

#include <ketwarp/error.hpp>

namespace ketwarp::test {

constexpr ErrorKind kInvalid = ErrorKind::invalid_input;
constexpr ErrorKind kUnsupported = ErrorKind::unsupported;

// EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "no axis 2", [&] { return array.slice(2, 0, 1); }));
template <typename Call>
::testing::AssertionResult fails_with(ErrorKind kind, std::string_view words, const Call& call) {
  try {
    static_cast<void>(call());
  } catch (const Error& error) {
    if (error.kind() == kind && std::string_view(error.what()).find(words) != std::string_view::npos) {
      return ::testing::AssertionSuccess();
    }
    return ::testing::AssertionFailure() << "kind " << static_cast<int>(error.kind()) << ": " << error.what();
  }
  return ::testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace ketwarp::test
