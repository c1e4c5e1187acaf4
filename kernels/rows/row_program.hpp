// A tiny circuit's whole job for one row: from its arguments to its outputs, and back to the derivatives.
//
// The state stays on the chip, as it is, without padding. Its amplitudes lie in slots, and each trip lists
// the slots that it changes. So a control, a permutation of basis states or a change of sign costs nothing.
#pragma once

#include <compare>
#include <vector>

#include "circuits/model/angles/op.hpp"
#include "kernels/pauli_table.hpp"

namespace ketwarp::detail {

// Two vectors then fill the shared memory of an H100, and eight rows' those of a core's L2 cache.
inline constexpr int kMaxRowQubits = 12;

// Where a basis state's amplitude lies, and whether it is stored with the opposite sign.
struct Slot {
  static constexpr u16 kNegated = 0x8000;
  u16 bits = 0;

  [[nodiscard]] KW_INLINE u32 index() const { return bits & (kNegated - 1U); }
  [[nodiscard]] KW_INLINE bool is_negated() const { return (bits & kNegated) != 0; }
  friend auto operator<=>(Slot, Slot) = default;
};

// Only the first can be negated.
struct alignas(4) RowPair {
  Slot first;
  Slot second;

  friend auto operator<=>(RowPair, RowPair) = default;
};

// The slots of the basis states that differ in two or three qubits alone, in order of those qubits' bits.
inline constexpr int kMostCellBits = 3;
struct alignas(16) SlotCell {
  Slot slots[1 << kMostCellBits];

  friend auto operator<=>(const SlotCell&, const SlotCell&) = default;
};

// w - i (x X + y Y + z Z)
template <class Number>
struct alignas(sizeof(Number) <= 8 ? 16 : sizeof(Number)) Quaternion {
  Number w;
  Number x;
  Number y;
  Number z;
};

// A constant, or a rotation about the axis (x, y, z) by a variable angle.
struct RowFactor {
  static constexpr u32 kConstant = ~0U;
  Quaternion<double> value = {};
  u32 angle = kConstant;
};

// The product of its factors, the first of which acts first.
struct RowStep {
  u32 first_factor = 0;
  u32 end_factor = 0;
};

// Reads and writes the slots from `first` to `end` of a list once. By its `bits`:
//   0     one step about Z, on pairs that have only first slots, of which a negated one turns the other way
//   1     one step on pairs
//   2, 3  a step on each bit of cells, which it leaves without their signs
struct alignas(16) RowTrip {
  u32 bits = 0;
  u32 first_step = 0;
  u32 first = 0;
  u32 end = 0;
};

// The values are the parameters, then the constants, then the result of each operation.
struct RowParameter {
  u32 column = 0;
  bool is_weight = false;
};
struct RowOperation {
  Op op = Op::add;
  u32 x = 0;
  u32 y = 0;
};
struct RowAngle {
  u32 value = 0;
  double factor = 0;
};

// A program that gives its angles has no state: it only computes them, and pulls derivatives back.
enum class RowOutputs : u8 { expectations, probabilities, state, angles };

template <template <class> class List>
struct RowTables {
  int qubits = 0;
  bool takes_amplitudes = false;
  RowOutputs gives = RowOutputs::expectations;
  u32 outputs = 0;
  u32 weights = 0;

  List<RowParameter> parameters = {};
  List<double> constants = {};
  List<RowOperation> operations = {};
  List<RowAngle> angles = {};
  List<u32> uses = {};        // the variable factors, or else the angles, by their angle's value
  List<u32> first_uses = {};  // of each value, and then their end

  List<RowFactor> factors = {};
  List<RowStep> steps = {};
  List<RowTrip> trips = {};
  List<RowPair> pairs = {};
  List<SlotCell> cells = {};
  List<Slot> entry = {};  // of each basis state
  List<Slot> exit = {};   // likewise; for probabilities, the states of each outcome follow one another

  List<u32> first_groups = {};  // of each observable, and then their end
  List<FlipGroup> groups = {};
  List<SignedTerm> terms = {};

  [[nodiscard]] KW_INLINE u32 size() const { return 1U << qubits; }
};

template <class T>
using OwnedList = std::vector<T>;
using RowProgram = RowTables<OwnedList>;

template <class T>
struct ListView {
  const T* data = nullptr;
  u32 count = 0;

  KW_INLINE const T& operator[](u32 k) const { return data[k]; }
};
using RowView = RowTables<ListView>;

// `place` says where a vector's elements lie for the device.
template <class Place>
RowView view_of(const RowProgram& program, const Place& place) {
  const auto view = [&]<class T>(const std::vector<T>& list) {
    return ListView<T>{static_cast<const T*>(place(list)), static_cast<u32>(list.size())};
  };
  return {program.qubits,
          program.takes_amplitudes,
          program.gives,
          program.outputs,
          program.weights,
          view(program.parameters),
          view(program.constants),
          view(program.operations),
          view(program.angles),
          view(program.uses),
          view(program.first_uses),
          view(program.factors),
          view(program.steps),
          view(program.trips),
          view(program.pairs),
          view(program.cells),
          view(program.entry),
          view(program.exit),
          view(program.first_groups),
          view(program.groups),
          view(program.terms)};
}

// A caller's table of real or complex numbers, of either precision. Strides count reals.
struct RowTable {
  void* data = nullptr;
  long row_stride = 0;
  long column_stride = 0;
  bool is_single = false;

  [[nodiscard]] KW_INLINE long place(u64 row, u32 column, int part) const {
    return (static_cast<long>(row) * row_stride) + (column * column_stride) + part;
  }
  [[nodiscard]] KW_INLINE double get(u64 row, u32 column, int part = 0) const {
    const long at = place(row, column, part);
    return is_single ? static_cast<const float*>(data)[at] : static_cast<const double*>(data)[at];
  }
  KW_INLINE void set(u64 row, u32 column, int part, double value) const {
    if (is_single) {
      static_cast<float*>(data)[place(row, column, part)] = static_cast<float>(value);
    } else {
      static_cast<double*>(data)[place(row, column, part)] = value;
    }
  }
};

struct RowArguments {
  RowTable inputs = {};
  RowTable weights = {};  // a row for each group
  RowTable amplitudes = {};
  u64 rows_in_group = 1;
};

struct RowCall {
  u64 rows = 0;
  RowArguments at = {};
  RowTable outputs = {};  // left out if it has no data
  bool goes_back = false;
  RowTable cotangents = {};
  RowArguments derivatives = {};
};

}  // namespace ketwarp::detail
