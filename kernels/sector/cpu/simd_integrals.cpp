// Products with a molecule's integrals on the CPU. Highway compiles this file once for each instruction set.
#include "kernels/sector/cpu/simd.hpp"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sector/cpu/simd_integrals.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ketwarp::detail::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, kMaxTileLanes>;
using Vector = hn::Vec<Tag>;
constexpr u64 kLanes = hn::MaxLanes(Tag());
// With six outputs, this many vectors of each fill three quarters of the registers.
constexpr u64 kVectors = kLanes == 8 ? 4 : 2;
using Sums = Vector[kOutputsAtOnce][kVectors];
using Outputs = std::array<u32, kOutputsAtOnce>;

// sums[m] is the sum over the links of integrals[link.signed_pair][outputs[m]] * source(k)[0 ...].
template <class Source>
HWY_INLINE void multiply(const LinkedProducts& products, const StringLink* links, const Outputs& outputs,
                         const Source& source, Sums& sums) {
  KW_UNROLL_ALL
  for (auto& row : sums) {
    KW_UNROLL_ALL
    for (Vector& sum : row) sum = hn::Zero(Tag());
  }
  for (u32 k = 0; k < products.length; ++k) {
    const double* integrals = products.integrals + (u64{links[k].signed_pair} * products.pitch);
    const double* reals = source(k);
    Vector values[kVectors];
    KW_UNROLL_ALL
    for (u64 v = 0; v < kVectors; ++v) values[v] = hn::Load(Tag(), reals + (v * kLanes));
    KW_UNROLL_ALL
    for (u64 m = 0; m < kOutputsAtOnce; ++m) {
      const Vector weight = hn::Set(Tag(), integrals[outputs[m]]);
      KW_UNROLL_ALL
      for (u64 v = 0; v < kVectors; ++v) sums[m][v] = hn::MulAdd(weight, values[v], sums[m][v]);
    }
  }
}

template <class Real>
HWY_INLINE void pack(const Real* HWY_RESTRICT reals, u64 count, double* HWY_RESTRICT panel) {
  if (count == kPanel) {
    for (u64 i = 0; i < kPanel; ++i) panel[i] = reals[i];
  } else {
    for (u64 i = 0; i < kPanel; ++i) panel[i] = i < count ? reals[i] : 0;
  }
}

// The panel's G, for the hops that lead away from its columns.
void multiply_panel(const OppositeSpinTerms& terms, const StringLink* links, const double* packed,
                    double* g) {
  for (u32 first = 0; first < terms.outputs; first += kOutputsAtOnce) {
    Outputs outputs;
    for (u32 m = 0; m < kOutputsAtOnce; ++m)
      outputs[m] = terms.reversed_outputs[std::min(first + m, terms.outputs - 1)];
    for (u64 offset = 0; offset < kPanel; offset += kVectors * kLanes) {
      Sums sums;
      multiply(terms.products, links, outputs, [=](u32 k) { return packed + (k * kPanel) + offset; }, sums);
      KW_UNROLL_ALL
      for (u64 m = 0; m < kOutputsAtOnce; ++m) {
        KW_UNROLL_ALL
        for (u64 v = 0; v < kVectors; ++v)
          hn::Store(sums[m][v], Tag(), g + ((first + m) * kPanel) + offset + (v * kLanes));
      }
    }
  }
}

// Each panel of G is scattered while it is still in the first cache.
template <class Real, u64 kParts>
void opposite_spins(const IntegralProductJob& job, u32 member, u64 row, double* scratch) {
  static constexpr std::array<double, 2> kSigns = {1, -1};
  const OppositeSpinTerms& terms = job.opposite;
  const u32 length = terms.products.length;
  const StringLink* const links = terms.products.links + (row * length);
  const u64 width = kParts * job.columns;
  const Real* const in = job.in.reals<Real>(member);
  double* const g = scratch + (kPanel * length);
  double* const HWY_RESTRICT product = g + (kPanel * (terms.outputs + kOutputsAtOnce));
  std::fill_n(product, width, 0.0);
  for (u64 first = 0; first < width; first += kPanel) {
    const u64 count = std::min(kPanel, width - first);
    for (u32 k = 0; k < length; ++k) {
      const Real* const source = in + (links[k].string * width) + first;
      pack(source, count, scratch + (k * kPanel));
      for (u64 ahead = kPanel; ahead < std::min(2 * kPanel, width - first); ahead += 64 / sizeof(Real))
        __builtin_prefetch(source + ahead, 0, 2);
    }
    multiply_panel(terms, links, scratch, g);
    for (u64 k = 0; k < terms.links_of_column; ++k) {
      const StringLink* const hops = terms.column_links + (k * job.columns) + (first / kParts);
      KW_UNROLL_ALL
      for (u64 column = 0; column < count / kParts; ++column) {
        const StringLink hop = hops[column];
        const double* const value = g + (hop.pair() * kPanel) + (kParts * column);
        for (u64 part = 0; part < kParts; ++part)
          product[(kParts * hop.string) + part] += kSigns[hop.signed_pair & 1] * value[part];
      }
    }
  }
  std::transform(product, product + width, job.out.reals<Real>(member) + (row * width),
                 [](double value) { return static_cast<Real>(value); });
}

// Both are [string][kPanel].
void multiply_lists(const LinkedProducts& products, const double* in, double* out) {
  for (u64 list = 0; list < products.lists; ++list) {
    const StringLink* const links = products.links + (list * products.length);
    for (u32 first = 0; first < products.length; first += kOutputsAtOnce) {
      Outputs outputs;
      for (u32 m = 0; m < kOutputsAtOnce; ++m)
        outputs[m] = links[std::min(first + m, products.length - 1)].pair();
      for (u64 offset = 0; offset < kPanel; offset += kVectors * kLanes) {
        Sums sums;
        multiply(
            products, links, outputs, [=](u32 k) { return in + (links[k].string * kPanel) + offset; }, sums);
        KW_UNROLL_ALL
        for (u32 m = 0; m < kOutputsAtOnce; ++m) {
          if (first + m >= products.length) break;
          const StringLink link = links[first + m];
          const Vector sign = hn::Set(Tag(), link.is_negated() ? -1.0 : 1.0);
          KW_UNROLL_ALL
          for (u64 v = 0; v < kVectors; ++v) {
            double* const at = out + (link.string * kPanel) + offset + (v * kLanes);
            hn::Store(hn::MulAdd(sign, sums[m][v], hn::Load(Tag(), at)), Tag(), at);
          }
        }
      }
    }
  }
}

template <class Real>
void same_spin(const IntegralProductJob& job, bool in_columns, u32 member, u64 panel, double* scratch) {
  const u64 parts = job.in.parts();
  const u64 width = parts * job.columns;
  const u64 strings = in_columns ? job.columns : job.rows;
  const u64 first = panel * kPanel;
  const u64 count = std::min(kPanel, (in_columns ? parts * job.rows : width) - first);
  // Real i of a string lies at string * step + places[i].
  const u64 step = in_columns ? parts : width;
  std::array<u64, kPanel> places{};
  for (u64 i = 0; i < count; ++i)
    places[i] = in_columns ? ((first + i) / parts * width) + ((first + i) % parts) : first + i;

  const Real* const in = job.in.reals<Real>(member);
  double* const product = scratch + (kPanel * strings);
  for (u64 string = 0; string < strings; ++string) {
    for (u64 i = 0; i < kPanel; ++i) scratch[(string * kPanel) + i] = in[(string * step) + places[i]];
  }
  std::fill_n(product, kPanel * strings, 0.0);
  multiply_lists((in_columns ? job.in_columns : job.in_rows).products, scratch, product);
  Real* const out = job.out.reals<Real>(member);
  for (u64 string = 0; string < strings; ++string) {
    for (u64 i = 0; i < count; ++i)
      out[(string * step) + places[i]] += static_cast<Real>(product[(string * kPanel) + i]);
  }
}

void opposite_spins_of(const IntegralProductJob& job, u32 member, u64 row, double* scratch) {
  if (job.in.is_complex) {
    (job.in.is_single ? opposite_spins<float, 2> : opposite_spins<double, 2>)(job, member, row, scratch);
  } else {
    (job.in.is_single ? opposite_spins<float, 1> : opposite_spins<double, 1>)(job, member, row, scratch);
  }
}

void same_spin_of(const IntegralProductJob& job, bool in_columns, u32 member, u64 panel, double* scratch) {
  (job.in.is_single ? same_spin<float> : same_spin<double>)(job, in_columns, member, panel, scratch);
}

}  // namespace
}  // namespace ketwarp::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ketwarp::detail {

HWY_EXPORT(opposite_spins_of);
HWY_EXPORT(same_spin_of);

void multiply_opposite_spins(const IntegralProductJob& job, u32 member, u64 row, double* scratch) {
  HWY_DYNAMIC_DISPATCH(opposite_spins_of)(job, member, row, scratch);
}

void multiply_same_spin(const IntegralProductJob& job, bool in_columns, u32 member, u64 panel,
                        double* scratch) {
  HWY_DYNAMIC_DISPATCH(same_spin_of)(job, in_columns, member, panel, scratch);
}

}  // namespace ketwarp::detail
#endif
