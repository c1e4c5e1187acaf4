// Reading and writing .npy files, through a bounded piece of host memory at a time.
#include <ketwarp/npy.hpp>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <numeric>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

#include "linalg/arrays/npy_elements.hpp"
#include "linalg/arrays/npy_pieces.hpp"
#include "linalg/runtime/atomic_file.hpp"
#include "linalg/runtime/refuse.hpp"

namespace ketwarp {
namespace {

using detail::refuse;

namespace fs = std::filesystem;
using detail::NpyHeader;

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kLongestHeader = 65535;
constexpr std::size_t kMostAxes = 64;  // As in NumPy.

[[noreturn]] void refuse_with_errno() { refuse(std::generic_category().message(errno)); }

// Fortran order is row-major order with the axes reversed.
Array with_axes_reversed(const Array& array) {
  std::vector<int> axes(array.shape().size());
  std::iota(axes.rbegin(), axes.rend(), 0);
  return array.permuted(axes);
}

class Reader {
 public:
  explicit Reader(const fs::path& path) {
    std::error_code error;
    left_ = fs::file_size(path, error);  // First, since it refuses pipes, which would block.
    if (error) refuse(error.message());
    file_.reset(std::fopen(path.c_str(), "rbe"));
    if (!file_) refuse_with_errno();
  }

  // Before allocating, so that a damaged shape cannot claim memory.
  NpyHeader checked_header() {
    NpyHeader header = read_header();
    auto bytes = static_cast<double>(header.stored.bytes);
    for (const std::int64_t extent : header.shape) bytes *= static_cast<double>(extent);
    if (bytes != static_cast<double>(left_)) {
      refuse(fmt::format("an array of '{}{}' of shape {} has {} bytes, but {} follow the header",
                         header.stored.kind, header.stored.bytes, detail::shape_text(header.shape), bytes,
                         left_));
    }
    return header;
  }

  Array array(Device device) {
    NpyHeader header = checked_header();
    if (header.fortran_order) std::ranges::reverse(header.shape);
    const Array result = Array::empty(header.shape, header.dtype, device);
    detail::for_each_piece(result, [&](const Array& piece) {
      const Array host = device.is_gpu() ? Array::empty(piece.shape(), piece.dtype()) : piece;
      read_elements(header.stored, host);
      piece.assign(host);
    });
    return header.fortran_order ? with_axes_reversed(result) : result;
  }

  void pieces(std::int64_t first, std::int64_t count, const std::function<void(const Array&)>& visit) {
    constexpr std::int64_t kLongestPiece = 1 << 20;
    const NpyHeader header = checked_header();
    const Array buffer = Array::empty({std::min(count, kLongestPiece)}, header.dtype);
    if (fseeko(file_.get(), first * static_cast<off_t>(header.stored.bytes), SEEK_CUR) != 0)
      refuse_with_errno();
    for (; count > 0; count -= buffer.size()) {
      const Array piece = buffer.slice(0, 0, std::min(count, buffer.size()));
      read_elements(header.stored, piece);
      visit(piece);
    }
  }

 private:
  void read(void* destination, std::size_t bytes) {
    if (bytes > left_) refuse("the file ends too soon");
    if (bytes > 0 && std::fread(destination, 1, bytes, file_.get()) != bytes)
      refuse("the file cannot be read to its end");
    left_ -= bytes;
  }

  void read_elements(detail::StoredType type, const Array& packed) {
    read(packed.data(), static_cast<std::size_t>(packed.size()) * type.bytes);
    detail::decode_npy_elements(type, packed);
  }

  NpyHeader read_header() {
    std::array<char, 8> start{};
    if (left_ >= start.size()) read(start.data(), start.size());
    const std::string_view first(start.data(), start.size());
    if (first.starts_with("PK"))
      refuse("it is an archive, such as numpy.savez writes; save one array with numpy.save");
    if (!first.starts_with(kMagic)) refuse("it is not a .npy file");
    const int version = static_cast<unsigned char>(start[kMagic.size()]);
    if (version < 1 || version > 3) {
      throw Error(ErrorKind::unsupported,
                  fmt::format("its format is version {}, and not 1, 2 or 3", version));
    }
    std::uint32_t length = 0;
    read(&length, version == 1 ? 2 : 4);
    if (length > kLongestHeader) refuse(fmt::format("damaged header: it claims {} bytes", length));
    std::string text(length, ' ');
    read(text.data(), length);
    NpyHeader header = detail::parse_npy_header(text);
    if (header.shape.size() > kMostAxes)
      refuse(fmt::format("damaged header: it has {} axes", header.shape.size()));
    return header;
  }

  detail::OpenFile file_;
  std::uintmax_t left_ = 0;
};

template <class Read>
auto reading(const fs::path& path, const Read& read) {
  try {
    Reader reader(path);
    return read(reader);
  } catch (const Error& error) {
    throw Error(error.kind(), fmt::format("cannot read {}: {}", path.string(), error.what()));
  }
}

}  // namespace

// Version 1.0, padded so that the elements start at a multiple of 64 bytes.
std::string detail::npy_preamble(const NpyHeader& header) {
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kBytesBeforeText = 10;
  std::string text = detail::format_npy_header(header);
  text.append(kAlignment - 1 - (kBytesBeforeText + text.size()) % kAlignment, ' ');
  text += '\n';
  const std::string version_and_length = {1, 0, static_cast<char>(text.size() % 256),
                                          static_cast<char>(text.size() / 256)};
  return std::string(kMagic) + version_and_length + text;
}

const detail::FileKind detail::kNpyFile = {"a .npy file",
                                           [](std::string_view start) { return start.starts_with(kMagic); }};

detail::Extents detail::read_npy_shape(const fs::path& path) {
  return reading(path, [](Reader& reader) { return reader.checked_header().shape; });
}

void detail::read_npy_pieces(const fs::path& path, std::int64_t first, std::int64_t count,
                             const std::function<void(const Array&)>& visit) {
  reading(path, [&](Reader& reader) { reader.pieces(first, count, visit); });
}

Array read_npy(const fs::path& path, Device device) {
  return reading(path, [device](Reader& reader) { return reader.array(device); });
}

void write_npy(const fs::path& path, const Array& array, Order order) {
  detail::require_initialised("write_npy", array);
  if (array.shape().size() > kMostAxes)
    refuse(fmt::format("cannot write '{}': the format allows at most {} axes", path.string(), kMostAxes));
  const bool fortran_order = order == Order::column_major;
  detail::require_replaceable(path, detail::kNpyFile);
  detail::AtomicFile file(path);
  file.write(detail::npy_preamble({array.dtype(), fortran_order, array.shape()}));
  detail::for_each_piece(fortran_order ? with_axes_reversed(array) : array, [&](const Array& piece) {
    const Array host = piece.to(Device::cpu());
    const Array packed = host.is_contiguous() ? host : host.copy();
    file.write(packed.data(), detail::byte_count(packed));
  });
  file.commit();
}

}  // namespace ketwarp
