// These tests run on every rank of a job at once, so none may leave out a call that the others make: they use
// EXPECT, and not ASSERT, wherever ranks could differ.
#pragma once

#include <ketwarp/options.hpp>

namespace ketwarp::test {

// `options` for all ranks of the job. All must call it.
[[nodiscard]] Options on_ranks(Options options = {});

}  // namespace ketwarp::test
