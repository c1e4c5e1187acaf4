#include "linalg/arrays/npy_elements.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include <Eigen/Core>

#include <ketwarp/error.hpp>

namespace ketwarp::detail {
namespace {

double exactly(std::uint64_t magnitude) {
  if (magnitude == 0 ||
      std::bit_width(magnitude >> std::countr_zero(magnitude)) <= std::numeric_limits<double>::digits)
    return static_cast<double>(magnitude);
  throw Error(ErrorKind::unsupported,
              "it has an integer beyond 2^53 that float64 would round; save it after astype(float)");
}

double value_of(StoredType type, std::uint64_t bits) {
  if (type.kind == 'b') return bits != 0 ? 1 : 0;
  if (type.kind == 'f')
    return static_cast<float>(Eigen::numext::bit_cast<Eigen::half>(static_cast<std::uint16_t>(bits)));
  const std::uint64_t sign = std::uint64_t{1} << ((8 * type.bytes) - 1);
  return type.kind == 'i' && (bits & sign) != 0 ? -exactly(sign - (bits ^ sign)) : exactly(bits);
}

// From the end, since each element grows into the room of later ones.
template <class Real>
void widen(StoredType type, void* data, std::size_t count) {
  for (std::size_t i = count; i-- > 0;) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, static_cast<const char*>(data) + (i * type.bytes), type.bytes);
    static_cast<Real*>(data)[i] = static_cast<Real>(value_of(type, bits));
  }
}

}  // namespace

void decode_npy_elements(StoredType type, const Array& packed) {
  const auto count = static_cast<std::size_t>(packed.size());
  if (type.is_big_endian) {
    char* const bytes = static_cast<char*>(packed.data());
    const std::size_t word = type.kind == 'c' ? type.bytes / 2 : type.bytes;
    for (std::size_t at = 0; at < count * type.bytes; at += word) std::reverse(bytes + at, bytes + at + word);
  }
  if (type.kind == 'f' && type.bytes < sizeof(float)) widen<float>(type, packed.data(), count);
  if (type.kind != 'f' && type.kind != 'c') widen<double>(type, packed.data(), count);
}

}  // namespace ketwarp::detail
