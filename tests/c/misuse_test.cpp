// Every function, with each argument made bad in turn, and with each of its allocations failing in turn.
#include <algorithm>
#include <cstring>
#include <new>

#include <gmock/gmock.h>

#include "tests/c/calls.hpp"
#include "tests/c/every_call.hpp"

namespace {

// Negative for no limit.
thread_local std::int64_t allocations_left = -1;

void* allocate(std::size_t bytes) noexcept {
  if (allocations_left == 0) return nullptr;
  if (allocations_left > 0) --allocations_left;
  return std::malloc(std::max<std::size_t>(bytes, 1));
}

}  // namespace

// The library's allocations come here too. Kept out of line, or the compiler sees free() meet new.
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  if (void* memory = allocate(bytes)) return memory;
  throw std::bad_alloc();
}
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept { return allocate(bytes); }
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace ketwarp::test {
namespace {

using ::testing::AnyOf;

Word word_of(const void* pointer) { return reinterpret_cast<Word>(pointer); }

template <class T>
T* pointer_of(Word word) {
  return reinterpret_cast<T*>(word);  // NOLINT(performance-no-int-to-ptr)
}

class Misuse : public InScope {
 protected:
  // `misuse` gets each argument of each call. The call as given must then still succeed.
  template <class Check>
  void for_each_argument(const Check& misuse) {
    for (const Call& call : world_.calls) {
      for (std::size_t place = 0; place < call.arguments.size(); ++place) {
        SCOPED_TRACE(call.name + ", argument " + std::to_string(place + 1));
        misuse(call, place, call.arguments[place]);
      }
      EXPECT_EQ(call.as_given(), KW_OK) << call.name << ": " << kw_last_error();
    }
  }

  World world_;
};

// Checks that a call that fails clears its new handles.
kw_status attempt(const Call& call, std::size_t place, Word word) {
  std::vector<void*> results;
  for (std::size_t k = 0; k < call.arguments.size(); ++k) {
    if (call.arguments[k].role == Role::new_handle && k != place)
      results.push_back(pointer_of<void>(call.arguments[k].word));
  }
  for (void* result : results) std::memset(result, 1, sizeof(Word));
  const kw_status status = call.with(place, word);
  for (const void* result : results) {
    Word handle = 0;
    std::memcpy(&handle, result, sizeof handle);
    EXPECT_EQ(handle == 0, status != KW_OK);
  }
  return status;
}

TEST_F(Misuse, CoversEveryFunctionOfTheHeader) {
  std::set<std::string> covered = {"kw_version", "kw_version_number", "kw_last_error"};  // no arguments
  for (const Call& call : world_.calls) covered.insert(call.name);
  EXPECT_THAT(covered, ::testing::ContainerEq(declared_functions()));
}

TEST_F(Misuse, NullReleasedForgedAndWrongKindHandles) {
  std::vector<const void*> released;
  {
    kw_scope* scope = get(kw_scope_open);
    const World gone;
    released = gone.of_each_kind;
    ok(kw_scope_close(scope));
  }
  // These would fill any place that the released ones left.
  const World successor;

  for_each_argument([&](const Call& call, std::size_t place, const Argument& argument) {
    if (argument.role != Role::handle && argument.role != Role::any_handle &&
        argument.role != Role::handle_list)
      return;
    const auto is_bad = [&](const void* handle, std::string_view words) {
      const Word word =
          argument.role == Role::handle_list ? word_of(static_cast<void*>(&handle)) : word_of(handle);
      return is_refused(attempt(call, place, word), KW_INVALID_HANDLE, words);
    };
    if (argument.is_lenient) {
      // Without a circuit, that call needs the name of an ansatz.
      const bool lacks_ansatz = call.name == "kw_vqe" && place == 1;
      EXPECT_EQ(attempt(call, place, 0), lacks_ansatz ? KW_INVALID_INPUT : KW_OK);
    } else {
      EXPECT_TRUE(is_bad(nullptr, "is null"));
    }
    EXPECT_TRUE(is_bad(&argument, "is not a handle"));
    for (std::size_t kind = 0; kind < released.size(); ++kind) {
      EXPECT_TRUE(is_bad(released[kind], "has been released"));
      if (argument.role == Role::any_handle ? kind == 0 : kind != argument.kind) {
        EXPECT_TRUE(is_bad(world_.of_each_kind[kind], "' is a"));
      }
    }
  });
}

TEST_F(Misuse, NullPointers) {
  for_each_argument([](const Call& call, std::size_t place, const Argument& argument) {
    if (argument.role != Role::pointer && argument.role != Role::new_handle &&
        argument.role != Role::handle_list)
      return;
    if (argument.is_lenient) {
      EXPECT_EQ(attempt(call, place, 0), KW_OK) << kw_last_error();
    } else {
      EXPECT_TRUE(is_refused(attempt(call, place, 0), KW_INVALID_INPUT, "null"));
    }
  });
}

TEST_F(Misuse, NegativeAndHugeNumbers) {
  for_each_argument([](const Call& call, std::size_t place, const Argument& argument) {
    if (argument.role != Role::int32 && argument.role != Role::int64) return;
    const std::int64_t most = argument.role == Role::int32 ? INT32_MAX : INT64_MAX;
    for (const std::int64_t number : {std::int64_t{-9}, -most - 1, most, (most / 2) + 2}) {
      const kw_status status = attempt(call, place, static_cast<Word>(number));
      if (argument.is_lenient && status == KW_OK) continue;
      EXPECT_THAT(status, AnyOf(KW_INVALID_INPUT, KW_UNSUPPORTED, KW_OUT_OF_MEMORY, KW_NO_DEVICE)) << number;
    }
  });
}

TEST_F(Misuse, EachAllocationFailsInTurn) {
  std::int64_t failures = 0;
  for (const Call& call : world_.calls) {
    const auto circuit_text = [&first = call.arguments.front()]() -> std::string {
      if (first.role != Role::handle || first.kind != 1 || first.word == 0) return "";
      return text_of(kw_circuit_write, pointer_of<kw_circuit>(first.word), "qasm3");
    };
    const std::string before = circuit_text();
    for (std::int64_t allowed = 0;; ++allowed, ++failures) {
      allocations_left = allowed;
      const kw_status status = call.as_given();
      allocations_left = -1;
      if (status == KW_OK) break;
      ASSERT_EQ(status, KW_OUT_OF_MEMORY) << call.name << " after " << allowed << ": " << kw_last_error();
      ASSERT_EQ(circuit_text(), before) << call.name << " after " << allowed;
    }
  }
  EXPECT_GT(failures, std::ssize(world_.calls));
}

TEST_F(Misuse, InACancelledScopeOnlyLifetimesAreManaged) {
  kw_scope* scope = get(kw_scope_open);
  ok(kw_scope_cancel(scope));
  const std::set<std::string> still_work = {"kw_release", "kw_scope_close", "kw_scope_move_out",
                                            "kw_scope_cancel"};
  for (const Call& call : world_.calls)
    EXPECT_EQ(call.as_given(), still_work.contains(call.name) ? KW_OK : KW_CANCELLED) << call.name;
  ok(kw_scope_close(scope));
}

TEST_F(Misuse, MoreThanAnyMemoryHolds) {
  const std::int64_t shape[] = {1 << 24, 1 << 24};
  kw_array* array = nullptr;
  kw_state* state = nullptr;
  kw_objective* objective = nullptr;
  EXPECT_TRUE(is_refused(kw_array_zeros(shape, 2, KW_FLOAT64, KW_CPU, &array), KW_OUT_OF_MEMORY, "2 PiB"));
  EXPECT_TRUE(is_refused(kw_state_create(50, "backend=cpu", &state), KW_OUT_OF_MEMORY, "50 qubits need"));
  kw_circuit* const wide = get(kw_circuit_parse, "OPENQASM 3; qubit[1000] q; U(1, 0, 0) q;", nullptr);
  EXPECT_TRUE(is_refused(kw_objective_create(wide, get(kw_observable_parse, "Z0"), nullptr,
                                             "backend=cpu space=full", &objective),
                         KW_OUT_OF_MEMORY, "1000 qubits need"));
  const kw_array* row = get(kw_array_zeros, shape, 1, KW_FLOAT32, KW_CPU);
  EXPECT_TRUE(is_refused(kw_outer_product(row, row, &array), KW_OUT_OF_MEMORY, "1 PiB"));
}

TEST_F(Misuse, SizesThatAreSlightlyWrong) {
  const auto is_wrong = [](kw_status status, std::string_view words) {
    return is_refused(status, KW_INVALID_INPUT, words);
  };
  kw_circuit* circuit = circuit_of(kRotation);
  kw_observable* z = get(kw_observable_parse, "Z0");
  kw_objective* objective = get(kw_objective_create, circuit, z, nullptr, kOneThread);
  kw_batch* batch = get(kw_batch_create, circuit, &z, 1, 1, nullptr, kOneThread);
  kw_state* state = get(kw_state_create, 2, kOneThread);
  kw_array* matrices = array_of({2, 1, 1}, {1, 2});
  double numbers[16] = {};
  std::uint64_t indices[5] = {4};
  std::int64_t wide[2] = {};
  std::int32_t outcome = 0;
  char text[3] = "??";
  kw_array* array = nullptr;

  EXPECT_TRUE(is_wrong(kw_objective_value(objective, numbers, 2, numbers, nullptr), "parameter"));
  EXPECT_TRUE(is_wrong(kw_objective_gradient(objective, numbers, 0, numbers, numbers), "must be 1, not 0"));
  EXPECT_TRUE(
      is_wrong(kw_batch_values(batch, numbers, 2, 1, 2, numbers, nullptr), "'observable_count' must be 1"));
  EXPECT_TRUE(is_wrong(kw_state_assign(state, numbers, 3), "4 amplitudes, not 3"));
  EXPECT_TRUE(is_wrong(kw_state_amplitudes(state, indices, numbers, 1), "out of range"));
  EXPECT_TRUE(is_wrong(kw_state_likeliest(state, indices, numbers, 5), "0 to 4"));
  const std::int32_t twice[] = {1, 1};
  EXPECT_TRUE(is_wrong(kw_state_probabilities(state, twice, 1, numbers, 1), "'count' must be 2"));
  EXPECT_TRUE(is_wrong(kw_state_probabilities(state, twice, 2, numbers, 4), "qubit 1 twice"));
  EXPECT_TRUE(is_wrong(kw_circuit_parameter_name(circuit, 1, text, 3, wide), "number of parameters is 1"));
  EXPECT_TRUE(is_wrong(kw_array_shape(matrices, wide, 2), "capacity of 3, not 2"));
  EXPECT_TRUE(is_wrong(kw_array_copy_to_host(matrices, numbers, 31), "32 bytes"));
  EXPECT_TRUE(is_wrong(kw_inverse_batched(matrices, &array, &outcome, 1), "'count' must be 2"));
  EXPECT_TRUE(is_wrong(
      kw_array_wrap(reinterpret_cast<char*>(numbers) + 1, nullptr, nullptr, 0, KW_FLOAT64, KW_CPU, &array),
      "aligned"));
  EXPECT_TRUE(is_wrong(kw_backend(state, text, 3, wide), "capacity of 4, not 3"));
  EXPECT_EQ(wide[0], 3);
  EXPECT_STREQ(text, "??");
  EXPECT_TRUE(is_refused(kw_backend(circuit, text, 3, wide), KW_INVALID_HANDLE, "is a circuit, not a state"));
  EXPECT_TRUE(is_refused(kw_backend(z, text, 3, wide), KW_INVALID_HANDLE, "is an observable, not"));
}

TEST_F(Misuse, MalformedOptions) {
  for (const auto& [options, words] : std::vector<std::pair<const char*, const char*>>{
           {"backend", "name=value"},
           {"backend=", "name=value"},
           {"=cpu", "name=value"},
           {"backend=tpu", "one of auto, gpu, cpu, reference, not 'tpu'"},
           {"threads=1 threads=2", "twice"},
           {"threads=-1", "whole number"},
           {"threads=2x", "whole number"},
           {"threads=2147483648", "whole number"},
           {"shots=5", "'shots' is not an option here; those are backend, precision"}}) {
    kw_state* state = nullptr;
    EXPECT_TRUE(is_refused(kw_state_create(1, options, &state), KW_INVALID_INPUT, words)) << options;
  }
}

}  // namespace
}  // namespace ketwarp::test
