// Views, transfers, printing and files.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <sstream>

#include <ketwarp/npy.hpp>

#include "tests/linalg/on_each_device.hpp"
#include "tests/linalg/samples.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"

namespace ketwarp::test::samples {
namespace {

using Values = std::vector<double>;

Values read(const Array& array) {
  Values values(array.size() * size_of(array.dtype()) / sizeof(double));
  array.copy_to_host(std::as_writable_bytes(std::span(values)));
  return values;
}

class ViewTest : public OnEachDevice {
 protected:
  // Each element holds its own row-major position.
  static Array counting(const Extents& shape) {
    const Array array = Array::empty(shape, DType::float64);
    std::iota(static_cast<double*>(array.data()), static_cast<double*>(array.data()) + array.size(), 0.0);
    return array.to(device());
  }
};
KETWARP_ON_EACH_DEVICE(ViewTest);

TEST_P(ViewTest, ViewsPickTheirElements) {
  const Array a = counting({2, 3});
  EXPECT_EQ(read(counting({8}).slice(0, 1, 8, 3)), Values({1, 4, 7}));
  EXPECT_EQ(read(counting({8}).slice(0, 1, 7, -2)), Values({6, 4, 2}));
  EXPECT_EQ(read(counting({8}).slice(0, 1, 7, INT64_MIN)), Values({6}));
  EXPECT_EQ(read(a.transposed()), Values({0, 3, 1, 4, 2, 5}));
  EXPECT_EQ(read(a.at(-1, 2)), Values({2, 5}));
  EXPECT_EQ(read(a.diagonal()), Values({0, 4}));
  EXPECT_EQ(read(counting({2, 2, 2}).permuted({2, 0, 1})), Values({0, 2, 4, 6, 1, 3, 5, 7}));
  EXPECT_EQ(read(Array::identity(2, DType::float64, device())), Values({1, 0, 0, 1}));
  EXPECT_EQ(counting({2, 3, 4}).copy(Order::column_major).strides(), Extents({12, 1, 3}));
  EXPECT_EQ(read(counting({2, 3, 4}).copy(Order::column_major)), read(counting({24})));
}

TEST_P(ViewTest, ManyAxesCanBeReversed) {
  constexpr int kBits = 16;
  std::vector<int> axes(kBits);
  std::iota(axes.rbegin(), axes.rend(), 0);
  Values expected(1 << kBits);
  for (int i = 0; i < 1 << kBits; ++i)
    for (int bit = 0; bit < kBits; ++bit) expected[i] += (i >> bit & 1) << (kBits - 1 - bit);
  EXPECT_EQ(read(counting(Extents(kBits, 2)).permuted(axes)), expected);
}

TEST_P(ViewTest, ALargeViewMovesInPieces) {
  constexpr std::int64_t kLength = (1 << 23) + 3;
  const Array array = counting({1, kLength});
  Values values = read(array.slice(1, 0, kLength, -1));
  std::ranges::reverse(values);
  EXPECT_TRUE(values == read(array));
  array.slice(1, 0, kLength, -1).copy_from_host(std::as_bytes(std::span(values)));
  std::ranges::reverse(values);
  EXPECT_TRUE(values == read(array));
}

TEST_P(ViewTest, AnyViewIsAssignedToAnyOtherOnEitherDevice) {
  for_each_type_and_layout([](DType dtype, Layout layout) {
    const Array source = random_array({3, 5}, dtype, device(), layout);
    for (const Device other : {Device::cpu(), device()}) {
      for (const DType other_type : kTypes) {
        const Array there = laid_out({3, 5}, other_type, other, Layout::padded_columns);
        there.assign(source);
        Matrix expected = to_matrix(source);
        if (!is_complex(other_type)) expected.imag().setZero();
        EXPECT_TRUE(matches(there, expected));
        const Array back = laid_out({3, 5}, dtype, device(), layout);
        back.assign(there);
        EXPECT_TRUE(matches(back, to_matrix(there)));
      }
    }
  });
}

TEST_P(ViewTest, AssignmentMayOverlap) {
  const Array v = counting({5});
  v.slice(0, 1, 5).assign(v.slice(0, 0, 4));
  v.assign(v.slice(0, 0, 5, -1));
  EXPECT_EQ(read(v), Values({3, 2, 1, 0, 0}));
}

TEST_P(ViewTest, TheCallersMemoryIsViewedInPlace) {
  const Array owner = counting({3, 6});
  const Array wrapped = Array::wrap(owner.data(), {2, 4}, DType::float64, device(), {6, 1});
  const Array pairs = wrapped.interleaved_as_complex();
  EXPECT_EQ(pairs.data(), owner.data());
  EXPECT_EQ(to_matrix(pairs)(1, 1), Complex(8, 9));
  pairs.at(1, 1).assign(Array::zeros({2}, DType::float32));
  EXPECT_EQ(read(owner.slice(0, 0, 2)), Values({0, 1, 0, 0, 4, 5, 6, 7, 0, 0, 10, 11}));
}

TEST_P(ViewTest, WrongViewsAreRefused) {
  const Array a = counting({2, 3});
  EXPECT_TRUE(fails_with(kInvalid, "step", [&] { return a.slice(0, 0, 2, 0); }));
  EXPECT_TRUE(fails_with(kInvalid, "3 is not an index", [&] { return a.at(1, 3); }));
  EXPECT_TRUE(fails_with(kInvalid, "each axis", [&] { return a.permuted({0, 0}); }));
  EXPECT_TRUE(fails_with(kInvalid, "matrix", [&] { return a.at(0, 0).transposed(); }));
  EXPECT_TRUE(fails_with(kInvalid, "pairs", [&] { return a.slice(1, 0, 2).interleaved_as_complex(); }));
  EXPECT_TRUE(fails_with(kInvalid, "null", [] { return Array::wrap(nullptr, {1}, DType::float32); }));
  EXPECT_TRUE(fails_with(kInvalid, "strides",
                         [&] { return Array::wrap(a.data(), {2}, a.dtype(), device(), {1, 1}); }));
  EXPECT_TRUE(fails_with(kInvalid, "float32 vector", [&] { return eigen_map<float>(a); }));
  if (device().is_gpu()) {
    EXPECT_TRUE(
        fails_with(kInvalid, "aligned", [&] { return a.at(0, 1).slice(0, 0, 2).interleaved_as_complex(); }));
  }
}

TEST(EigenViews, ShareTheirElements) {
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(4, 4);
  Values values = {1, 2, 3, 4, 5, 6};
  view_of(matrix.block(1, 1, 2, 3))
      .assign(view_of(Eigen::Map<Eigen::Matrix<double, 2, 3, Eigen::RowMajor>>(values.data())));
  EXPECT_EQ(read(view_of(matrix.row(2))), Values({0, 4, 5, 6}));
  eigen_map<double>(view_of(matrix).slice(1, 0, 4, -1))(3, 0) = 7;
  EXPECT_EQ(matrix(3, 3), 7);
  EXPECT_EQ(matrix.sum(), 28);
}

TEST_P(ViewTest, PrintsAlignedAndShortened) {
  const std::string on = " on " + to_string(device()) + "\n";
  EXPECT_EQ(to_string(counting({2, 6}).slice(1, 4, 6)), "float64 (2, 2)" + on + "[[ 4,  5],\n [10, 11]]");
  EXPECT_EQ(to_string(counting({4}).interleaved_as_complex()), "complex128 (2)" + on + "[0+1i, 2+3i]");
  EXPECT_EQ(to_string(counting({1000})), "float64 (1000)" + on + "[  0,   1,   2, ..., 997, 998, 999]");
  EXPECT_EQ(to_string(counting({0, 2})), "float64 (0, 2)" + on + "[]");
  EXPECT_LT(to_string(counting(Extents(16, 2))).size(), 5000U);
}

std::string npy_file(const std::string& header, const Values& values) {
  return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) + '\0' + header +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double));
}

TEST_P(ViewTest, FilesMakeTheRoundTripInEitherOrder) {
  const ScratchFolder folder;
  const std::string path = folder.path() + "/a.npy";
  for (const DType dtype : kTypes) {
    for (const Extents& shape : {Extents{}, {0, 2}, {5}, {2, 3, 4}}) {
      for (const Order order : {Order::row_major, Order::column_major}) {
        const Array array = random_array(shape, dtype, device(), Layout::stepped);
        write_npy(path, array, order);
        const Array back = read_npy(path, device());
        EXPECT_TRUE(back.shape() == shape && back.dtype() == dtype && back.device() == device()) << back;
        EXPECT_EQ(read(back.as(DType::complex128)), read(array.as(DType::complex128)));
      }
    }
  }
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST_P(ViewTest, FilesHaveNumPysBytes) {
  const ScratchFolder folder;
  const std::string path = folder.path() + "/a.npy";
  write_npy(path, counting({2, 3}), Order::column_major);
  std::string header = "{'descr': '<f8', 'fortran_order': True, 'shape': (2, 3), }";
  header.resize(117, ' ');
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  EXPECT_EQ(bytes.str(), npy_file(header + "\n", {0, 3, 1, 4, 2, 5}));
}

TEST_P(ViewTest, FilesOfEveryNumericTypeAreRead) {
  using namespace std::string_literals;
  const ScratchFolder folder;
  const auto file_of = [&](const std::string& type, const std::string& bytes) {
    return folder.write(
        "a.npy", npy_file("{'descr': '" + type + "', 'fortran_order': False, 'shape': (2,)}", {}) + bytes);
  };
  const auto values = [&](const std::string& type, const std::string& bytes) {
    return read(read_npy(file_of(type, bytes), device()).as(DType::float64));
  };
  EXPECT_EQ(values("|b1", "\0\1"s), Values({0, 1}));
  EXPECT_EQ(values("|i1", "\x80\x7f"), Values({-128, 127}));
  EXPECT_EQ(values("|u1", "\x80\xff"), Values({128, 255}));
  EXPECT_EQ(values("<i2", "\xfe\xff\1\2"), Values({-2, 513}));
  EXPECT_EQ(values(">i4", "\xff\xff\xff\xfe\0\0\1\2"s), Values({-2, 258}));
  EXPECT_EQ(values("<i8", "\0\0\0\0\0\0\0\x80\3\0\0\0\0\0\0\0"s), Values({-0x1p63, 3}));
  EXPECT_EQ(values("<f2", "\0\xbe\1\0"s), Values({-1.5, 0x1p-24}));
  EXPECT_EQ(values(">f4", "\x3f\xc0\0\0\xc0\0\0\0"s), Values({1.5, -2}));
  EXPECT_EQ(values(">f8", "\x3f\xf8\0\0\0\0\0\0\xc0\0\0\0\0\0\0\0"s), Values({1.5, -2}));
  const Array pairs = read_npy(file_of(">c8", "\x3f\xc0\0\0\xc0\0\0\0\0\0\0\0\x3f\x80\0\0"s), device());
  EXPECT_EQ(read(pairs.as(DType::complex128)), Values({1.5, -2, 0, 1}));
  EXPECT_TRUE(fails_with(ErrorKind::unsupported, "would round",
                         [&] { return values("<u8", std::string(16, '\xff')); }));
}

TEST(Npy, AFileOfAnotherKindIsNotReplaced) {
  const ScratchFolder folder;
  const std::string path = folder.write("a.npy", "0.5 Z0");
  EXPECT_TRUE(fails_with(kInvalid, "is not a .npy file",
                         [&] { write_npy(path, Array::zeros({2}, DType::float32)); }));
  EXPECT_EQ(std::filesystem::file_size(path), 6);
}

TEST(Npy, BadFilesAreRefused) {
  const ScratchFolder folder;
  const auto refuses = [&](ErrorKind kind, std::string_view words, const std::string& bytes) {
    return fails_with(kind, words, [&] { return read_npy(folder.write("bad.npy", bytes)); });
  };
  const auto with = [](const std::string& type, const std::string& shape) {
    return npy_file("{'descr': " + type + ", 'fortran_order': False, 'shape': " + shape + "}\n", {1, 2});
  };
  const std::string good = with("'<f8'", "(2,)");
  EXPECT_EQ(read(read_npy(folder.write("good.npy", good))), Values({1, 2}));
  for (std::size_t length = 0; length < good.size(); ++length) {
    EXPECT_TRUE(refuses(kInvalid, "bad.npy", good.substr(0, length))) << length;
  }
  EXPECT_TRUE(refuses(kInvalid, "17 follow", good + " "));
  EXPECT_TRUE(refuses(kInvalid, "16 follow", with("'<f8'", "(4294967296, 4294967296)")));
  EXPECT_TRUE(refuses(kInvalid, "an extent", with("'<f8'", "(-2,)")));
  EXPECT_TRUE(refuses(kInvalid, "no other key", with("'<f8'", "(2,), 'shape': (2,)")));
  EXPECT_TRUE(refuses(kInvalid, "the keys", npy_file("{}", {1})));
  EXPECT_TRUE(refuses(ErrorKind::unsupported, "'<f16'", with("'<f16'", "(1,)")));
  EXPECT_TRUE(refuses(kInvalid, "numpy.savez", "PK an archive"));
  EXPECT_TRUE(refuses(ErrorKind::unsupported, "records", with("[('x', '<f8')]", "(2,)")));
  EXPECT_TRUE(fails_with(kInvalid, "No such file", [&] { return read_npy(folder.path() + "/none.npy"); }));
}

TEST(Npy, AFailedWriteLeavesNothingBehind) {
  const ScratchFolder folder;
  const Array array = Array::zeros({2}, DType::float32);
  EXPECT_TRUE(fails_with(kInvalid, "No such file", [&] { write_npy(folder.path() + "/no/a.npy", array); }));
  EXPECT_TRUE(fails_with(kInvalid, "regular", [&] { write_npy(folder.path(), array); }));
  EXPECT_TRUE(fails_with(kInvalid, "too long",
                         [&] { write_npy(folder.path() + "/" + std::string(300, 'a'), array); }));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

}  // namespace
}  // namespace ketwarp::test::samples
