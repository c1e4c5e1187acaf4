// The FFT on the CPU, always in double precision.
#include <algorithm>
#include <bit>
#include <complex>
#include <list>
#include <mutex>
#include <numbers>
#include <string>
#include <vector>

#include <unsupported/Eigen/FFT>

#include "linalg/arrays/cpu/share_out.hpp"
#include "linalg/arrays/routines.hpp"
#include "linalg/runtime/fork.hpp"

namespace ketwarp::detail {
namespace {

using Complex = std::complex<double>;

// Eigen spends p operations an element on each prime factor p.
bool has_large_factor(std::int64_t length) {
  constexpr std::int64_t kLargestQuickFactor = 31;
  for (std::int64_t factor = 2; factor <= kLargestQuickFactor; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length > 1;
}

// The tables and buffers for one length, for one thread at a time. A length with a large prime factor goes by
// Bluestein's method: since jk = (j^2 + k^2 - (k - j)^2) / 2, the transform is a convolution with a chirp,
// and that can be padded to a power of two.
class Plan {
 public:
  explicit Plan(std::int64_t length) : length_(length) {
    const bool convolves = has_large_factor(length);
    const std::int64_t size = convolves ? std::bit_ceil(static_cast<std::uint64_t>(2 * length - 1)) : length;
    if (size >= std::int64_t{1} << 30) {  // Eigen's tables are indexed by int.
      throw Error(ErrorKind::unsupported,
                  "an FFT of length " + std::to_string(length) + " is too long for the CPU");
    }
    signal_.resize(size);
    spectrum_.resize(size);
    if (convolves) prepare_chirp();
  }

  [[nodiscard]] std::int64_t length() const { return length_; }

  // The inverse is the conjugate of the conjugate's transform.
  void transform(const FourierRows& job, std::int64_t row) {
    const double sign = job.inverse ? -1 : 1;
    for (std::int64_t j = 0; j < length_; ++j) {
      const element::Number value = element::load(job.in, job.dtype, row * length_ + j);
      signal_[j] = {value.re, sign * value.im};
    }
    if (chirp_.empty()) {
      run_engine();
    } else {
      convolve();
    }
    for (std::int64_t k = 0; k < length_; ++k) {
      element::store(job.out, job.dtype, row * length_ + k,
                     {spectrum_[k].real(), sign * spectrum_[k].imag()});
    }
  }

 private:
  void run_engine() { engine_.fwd(spectrum_.data(), signal_.data(), std::ssize(signal_)); }

  void prepare_chirp() {
    const std::int64_t size = std::ssize(signal_);
    chirp_.resize(length_);
    for (std::int64_t j = 0; j < length_; ++j) {
      // Reduced in integers, since j^2 is too large an angle to round.
      const double half_turns = static_cast<double>(j * j % (2 * length_)) / static_cast<double>(length_);
      chirp_[j] = std::polar(1.0, -std::numbers::pi * half_turns);
      signal_[j] = signal_[(size - j) % size] = std::conj(chirp_[j]) / static_cast<double>(size);
    }
    run_engine();
    filter_ = spectrum_;
  }

  void convolve() {
    for (std::int64_t j = 0; j < length_; ++j) signal_[j] *= chirp_[j];
    std::fill(signal_.begin() + length_, signal_.end(), Complex());
    run_engine();
    for (std::size_t k = 0; k < signal_.size(); ++k) signal_[k] = std::conj(spectrum_[k] * filter_[k]);
    run_engine();
    for (std::int64_t k = 0; k < length_; ++k) spectrum_[k] = std::conj(spectrum_[k]) * chirp_[k];
  }

  std::int64_t length_;
  Eigen::FFT<double> engine_;
  std::vector<Complex> signal_;
  std::vector<Complex> spectrum_;
  std::vector<Complex> chirp_;
  std::vector<Complex> filter_;
};

// The short plans that were used last. A plan travels as a list of one, so that it never moves in memory.
class IdlePlans {
 public:
  // Never destroyed, so that a static object of the host program can still transform.
  static IdlePlans& instance() {
    static auto* const idle = new IdlePlans;
    return *idle;
  }

  std::list<Plan> take(std::int64_t length) {
    std::list<Plan> taken;
    {
      const std::scoped_lock lock(mutex_);
      const auto found = std::ranges::find(plans_, length, &Plan::length);
      if (found != plans_.end()) taken.splice(taken.end(), plans_, found);
    }
    if (taken.empty()) taken.emplace_back(length);
    return taken;
  }

  void give(std::list<Plan>& plan) {
    constexpr std::int64_t kLongestKept = 1 << 15;
    constexpr std::size_t kMostKept = 16;
    if (plan.front().length() > kLongestKept) return;
    const std::scoped_lock lock(mutex_);
    plans_.splice(plans_.begin(), plan);
    if (plans_.size() > kMostKept) plans_.pop_back();
  }

  static std::mutex& mutex() { return instance().mutex_; }

 private:
  std::mutex mutex_;
  std::list<Plan> plans_;
};

[[maybe_unused]] const bool kPlansSurviveForks = hold_across_forks<IdlePlans::mutex>();

}  // namespace

void cpu_fourier(const FourierRows& job) {
  constexpr std::int64_t kFewestElementsForThreads = 1 << 14;
  const bool worth_threads = job.rows > 1 && job.rows * job.length >= kFewestElementsForThreads;
  share_out(worth_threads, [&](std::int64_t first, std::int64_t step) {
    if (first >= job.rows) return;
    std::list<Plan> plan = IdlePlans::instance().take(job.length);
    for (std::int64_t row = first; row < job.rows; row += step) plan.front().transform(job, row);
    IdlePlans::instance().give(plan);
  });
}

}  // namespace ketwarp::detail
