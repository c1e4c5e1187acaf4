#include <ketwarp/array.hpp>

#include <numeric>

#include "tests/linalg/on_each_device.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::test {
namespace {

using Extents = std::vector<std::int64_t>;
using Values = std::vector<double>;

Values read(const Array& array) {
  Values values(static_cast<std::size_t>(array.size()));
  array.copy_to_host(std::as_writable_bytes(std::span(values)));
  return values;
}

void write(const Array& array, const Values& values) {
  array.copy_from_host(std::as_bytes(std::span(values)));
}

class ArrayTest : public OnEachDevice {
 protected:
  // Each element holds its own row-major position.
  static Array counting(const Extents& shape) {
    Array array = Array::empty(shape, DType::float64, device());
    Values values(static_cast<std::size_t>(array.size()));
    std::iota(values.begin(), values.end(), 0.0);
    write(array, values);
    return array;
  }
};
KETWARP_ON_EACH_DEVICE(ArrayTest);

TEST_P(ArrayTest, ReportsItsLayout) {
  const Array array = Array::empty({2, 3, 4}, DType::complex64, device());
  EXPECT_EQ(array.shape(), Extents({2, 3, 4}));
  EXPECT_EQ(array.strides(), Extents({12, 4, 1}));
  EXPECT_EQ(array.size(), 24);
  EXPECT_EQ(array.dtype(), DType::complex64);
  EXPECT_EQ(array.device(), device());
  EXPECT_TRUE(array.is_contiguous());
}

TEST_P(ArrayTest, EveryTypeMakesTheRoundTrip) {
  for (const DType dtype : {DType::complex128, DType::complex64, DType::float64, DType::float32}) {
    const Array array = Array::empty({3, 5}, dtype, device());
    std::vector<std::byte> bytes(15 * size_of(dtype));
    for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<std::byte>(i);
    array.copy_from_host(bytes);
    std::vector<std::byte> last_column(3 * size_of(dtype));
    array.slice(1, 4, 5).copy_to_host(last_column);
    EXPECT_EQ(last_column.front(), bytes[4 * size_of(dtype)]) << to_string(dtype);
    EXPECT_EQ(last_column.back(), bytes.back()) << to_string(dtype);
  }
}

TEST_P(ArrayTest, SlicesOfEveryAxisReadTheirOwnElements) {
  const Array view = counting({3, 3, 4, 5}).slice(0, 1, 3).slice(1, 0, 2).slice(2, 1, 3).slice(3, 2, 4);
  Values expected;
  for (const int a : {1, 2})
    for (const int b : {0, 1})
      for (const int c : {1, 2})
        for (const int d : {2, 3}) expected.push_back(60 * a + 20 * b + 5 * c + d);
  EXPECT_FALSE(view.is_contiguous());
  EXPECT_EQ(read(view), expected);
}

TEST_P(ArrayTest, WritingAViewLeavesThePaddingUntouched) {
  const Array whole = counting({128, 128});
  Values expected = read(whole);
  for (std::size_t row = 5; row < 8; ++row) std::fill_n(&expected[row * 128 + 9], 3, -1.0);
  write(whole.slice(0, 5, 8).slice(1, 9, 12), Values(9, -1.0));
  EXPECT_EQ(read(whole), expected);
}

TEST_P(ArrayTest, ViewsAllocateNothingAndKeepTheMemoryAlive) {
  const PoolStatistics before = pool_statistics(device());
  Array view = counting({4, 6}).slice(0, 2, 3).reshape({2, 3});
  EXPECT_EQ(pool_statistics(device()).allocations, before.allocations + 1);
  EXPECT_EQ(pool_statistics(device()).bytes_in_use, before.bytes_in_use + 24 * sizeof(double));
  EXPECT_EQ(read(view), Values({12, 13, 14, 15, 16, 17}));
  view = Array();
  EXPECT_EQ(pool_statistics(device()).bytes_in_use, before.bytes_in_use);
}

TEST_P(ArrayTest, ScalarsAndEmptyArraysAreDefined) {
  EXPECT_EQ(read(counting({})), Values({0}));
  EXPECT_EQ(read(counting({3, 0})), Values());
  EXPECT_EQ(read(counting({3}).slice(0, 3, 3)), Values());
  EXPECT_EQ(counting({3, 0}).reshape({0, 7}).size(), 0);
  EXPECT_EQ(Array().size(), 0);
}

TEST_P(ArrayTest, WrongShapesAreRefused) {
  const Array array = counting({2, 3});
  const ErrorKind invalid = ErrorKind::invalid_input;
  EXPECT_TRUE(
      fails_with(invalid, "negative", [] { return Array::empty({2, -1}, DType::float32, device()); }));
  EXPECT_TRUE(fails_with(invalid, "no axis 2", [&] { return array.slice(2, 0, 1); }));
  EXPECT_TRUE(fails_with(invalid, "[1, 4)", [&] { return array.slice(1, 1, 4); }));
  EXPECT_TRUE(fails_with(invalid, "[2, 1)", [&] { return array.slice(1, 2, 1); }));
  EXPECT_TRUE(fails_with(invalid, "differ", [&] { return array.reshape({7}); }));
  EXPECT_TRUE(fails_with(invalid, "not contiguous", [&] { return array.slice(1, 0, 2).reshape({4}); }));
  EXPECT_TRUE(fails_with(invalid, "48 bytes", [&] { write(array, Values(5)); }));
}

TEST_P(ArrayTest, ASizeThatOverflowsIsOutOfMemory) {
  constexpr std::int64_t kHuge = std::int64_t{1} << 32;
  EXPECT_TRUE(fails_with(ErrorKind::out_of_memory, "addressed",
                         [] { return Array::empty({kHuge, kHuge}, DType::float32, device()); }));
}

TEST_P(ArrayTest, RowsMayLieGibibytesApart) {
  constexpr std::int64_t kRow = (std::int64_t{1} << 28) + 1;
  if (available_bytes(device()) < std::uint64_t{5} << 30) GTEST_SKIP() << "needs 5 GiB";
  const Array whole = Array::empty({2, kRow}, DType::float64, device());
  write(whole.slice(1, kRow - 2, kRow), {1, 2, 3, 4});
  EXPECT_EQ(read(whole.reshape({2 * kRow}).slice(0, 2 * kRow - 2, 2 * kRow)), Values({3, 4}));
}

}  // namespace
}  // namespace ketwarp::test
