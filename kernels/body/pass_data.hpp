// What a pass consists of. docs/architecture.md explains tiles, stages and keys.
//
// In a stage, each bit of an amplitude's index is either a register bit, which tells a thread's own
// amplitudes apart, or a bit of the thread's key: the tile's number above the thread's number.
#pragma once

#include "kernels/body/arithmetic.hpp"

namespace ketwarp::detail {

inline constexpr int kMaxRegisterBits = 4;
inline constexpr int kMaxThreadBits = 8;
inline constexpr int kMinThreadBits = 6;  // the targets of a wide matrix are thread bits
inline constexpr int kWarpSize = 32;

// A pass must fit the 32,764 bytes of a kernel's arguments.
inline constexpr int kMaxStages = 64;
inline constexpr int kMaxInstructions = 384;
inline constexpr int kMaxMatrixEntries = 512;
inline constexpr int kMaxOverlaps = 128;
inline constexpr int kMaxScalars = 768;

enum class Opcode : u8 {
  scaled_x,  // a rotation of `target` divided by its cosine; the scalar is the tangent
  scaled_y,
  scale,     // puts the cosines back
  rotate_x,  // the scalar is (cos, sin); the sine changes sign with `signs` and the key's `parity`
  rotate_y,
  flip,
  matrix1,        // `number` counts in the pass's matrix entries
  matrix2,        // `target` is the low bit of the matrix, and is below `other`
  givens,         // a matrix2 with no condition, in the form below; `target` may be above `other`
  odd_block,      // a matrix1 with no condition, on the amplitudes in which `target` and `other` differ...
  even_block,     // ...or agree. `target` is below `other`, which is 0 in the first of each two
  wide_matrix,    // alone in its stage; acts on the lowest `target` thread bits, through the shared tile
  phase,          // multiplies by the scalar and by the `count` factors that follow
  diagonal,       // multiplies by a scalar for each pattern but 0 of the register bits in the mask `target`
  scalar_factor,  // counts where the key meets the condition and its `parity` is `signs` (0 or 1)
  table_factor,   // entry (key >> target) & mask of the table at `number`
  overlap_x,      // adds the scalar times Im <lambda|P|psi> to overlap `count`, with signs as in a rotation;
  overlap_y,      // the top register bit tells lambda from psi
  overlap_z,
};

// Each rotation adds to two neighbours, of the four amplitudes, a multiple of the other: two entries. Then
// one entry has real factors for the second and third amplitudes, and the last multiplies the fourth.
inline constexpr int kGivensRotations = 4;
inline constexpr int kGivensEntries = (2 * kGivensRotations) + 2;

// The lower of the neighbours in each rotation.
KW_INLINE constexpr int givens_pair(int rotation) { return rotation % 2 == 1 ? 2 : rotation / 2; }

// The amplitudes, of those in a thread, whose register `bits` form that pattern.
KW_INLINE constexpr u32 amplitudes_at(int bits, int pattern) {
  u32 active = 0;
  for (int k = 0; k < 1 << kMaxRegisterBits; ++k) {
    int own = 0;
    for (int position = kMaxRegisterBits; position-- > 0;)
      own = has_bit(bits, position) ? (2 * own) + ((k >> position) & 1) : own;
    active |= own == pattern ? 1U << k : 0;
  }
  return active;
}

struct Instruction {
  Opcode opcode = Opcode::scale;
  u8 target = 0;  // register bits
  u8 other = 0;
  u8 variant = 0;  // the interpreter's case for this instruction
  u32 number = 0;  // which of the pass's scalars, unless the opcode says otherwise
  u16 active = 0;  // bit k: acts on the thread's amplitude k
  u16 signs = 0;   // bit k: amplitude k has odd parity
  u32 count = 0;
  u64 mask = 0;  // acts where (key & mask) == value
  u64 value = 0;
  u64 parity = 0;
};

// Where a thread's amplitudes lie in the shared tile: the XOR of the slots of their set bits.
struct Stage {
  u32 first = 0;  // instructions
  u32 end = 0;
  u32 register_slots[kMaxRegisterBits] = {};
  u32 thread_slots[kMaxThreadBits] = {};
};

// Where a thread's amplitudes lie in the state, from the start of the tile.
struct StateStrides {
  u64 of_register[kMaxRegisterBits] = {};
  u64 of_thread[kMaxThreadBits] = {};
};

struct PassHeader {
  u64 gaps = 0;  // the index bits that tiles' numbers skip: those inside a tile, and those known to be 0
  StateStrides load;
  StateStrides store;  // may differ from `load` by a permutation of the tile's bits
  u32 thread_bits = 0;
  u32 scalar_count = 0;
  u32 overlap_count = 0;
};

// The memory of one launch. Strides lead from one member of a batch to the next.
template <class Real>
struct PassBuffers {
  Complex<Real>* state;
  const Complex<Real>* table;
  const Complex<double>* wide_matrices;  // column-major
  double* partial_sums;                  // [overlap][tile]
  u64 state_stride;
  u64 table_stride;
  u64 partial_stride;
  u32 first_scalar;  // in the table
  bool from_zero;    // the state is |0...0>, whatever the memory holds
};

}  // namespace ketwarp::detail
