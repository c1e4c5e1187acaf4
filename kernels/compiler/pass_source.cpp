#include "kernels/compiler/pass_source.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace ketwarp::detail {
namespace {

std::string literal(const StateStrides& strides) {
  return fmt::format("{{{{{}}}, {{{}}}}}", fmt::join(strides.of_register, ", "),
                     fmt::join(strides.of_thread, ", "));
}

std::string literal(const PassHeader& header) {
  return fmt::format("{{{}, {}, {}, {}, {}, {}}}", header.gaps, literal(header.load), literal(header.store),
                     header.thread_bits, header.scalar_count, header.overlap_count);
}

std::string literal(const Stage& stage) {
  return fmt::format("Stage{{0, 0, {{{}}}, {{{}}}}}", fmt::join(stage.register_slots, ", "),
                     fmt::join(stage.thread_slots, ", "));
}

std::string literal(const Instruction& in) {
  return fmt::format("Instruction{{Opcode({}), {}, {}, 0, {}, {}, {}, {}, {}, {}, {}}}",
                     static_cast<int>(in.opcode), in.target, in.other, in.number, in.active, in.signs,
                     in.count, in.mask, in.value, in.parity);
}

std::string stage_body(const Pass& pass, const Stage& stage) {
  std::string text;
  for (u32 at = stage.first; at < stage.end; ++at) {
    const Instruction& in = pass.instructions[at];
    if (in.opcode != Opcode::phase) {
      text += fmt::format("  thread.execute<Opcode({}), {}, {}>({}, {}, {});\n", static_cast<int>(in.opcode),
                          in.target, in.other, literal(in), in.active, in.signs);
      continue;
    }
    text += fmt::format("  phase = thread.begin_phase({});\n", literal(in));
    for (u32 factor = 0; factor < in.count; ++factor) {
      text += fmt::format("  phase = thread.times_factor(phase, {});\n", literal(pass.instructions[++at]));
    }
    text += fmt::format("  thread.end_phase(phase, {});\n", in.active);
  }
  return text;
}

std::string stages(const Pass& pass) {
  std::string text = stage_body(pass, pass.stages.front());
  for (std::size_t s = 1; s < pass.stages.size(); ++s) {
    const Stage& stage = pass.stages[s];
    text += fmt::format("  thread.store_tile({});\n  __syncthreads();\n", literal(pass.stages[s - 1]));
    if (is_wide(stage, pass.instructions.data())) {
      text += fmt::format("  thread.load_tile_through({}, {});\n  __syncthreads();\n",
                          literal(pass.instructions[stage.first]), literal(stage));
    } else {
      text += fmt::format("  thread.load_tile({});\n{}", literal(stage), stage_body(pass, stage));
    }
  }
  return text;
}

constexpr const char* kKernel = R"(#include "kernels/body/thread.hpp"
using namespace ketwarp::detail;
using Real = {real};
struct Matrices {{ Complex<Real> entries[{entries}]; }};
extern "C" __global__ void __launch_bounds__({threads}, {blocks})
{name}(const __grid_constant__ PassBuffers<Real> buffers, const __grid_constant__ Matrices matrices) {{
  extern __shared__ Complex<double> shared[];
  const PassHeader header{header};
  PassThread<Real, {register_bits}> thread(header, buffers, matrices.entries, shared,
                                           {{blockIdx.y, blockIdx.x, threadIdx.x}});
  thread.load_state();
  if (thread.starts_empty()) return thread.store_state();
  thread.load_scalars();
  __syncthreads();
  [[maybe_unused]] Complex<Real> phase;
{stages}  thread.store_state();
{ending}}}
)";

}  // namespace

std::string pass_source(const Pass& pass, DType dtype) {
  constexpr u32 kResidentThreads = 512;  // leaves each thread 128 registers
  const u32 threads = 1U << pass.header.thread_bits;
  return fmt::format(kKernel, fmt::arg("real", dtype == DType::complex64 ? "float" : "double"),
                     fmt::arg("entries", std::max<std::size_t>(pass.matrices.size(), 1)),
                     fmt::arg("threads", threads), fmt::arg("blocks", kResidentThreads / threads),
                     fmt::arg("name", kPassKernelName), fmt::arg("header", literal(pass.header)),
                     fmt::arg("register_bits", pass.register_bits), fmt::arg("stages", stages(pass)),
                     fmt::arg("ending", pass.header.overlap_count == 0
                                            ? ""
                                            : "  __syncthreads();\n  thread.store_overlaps(gridDim.x);\n"));
}

}  // namespace ketwarp::detail
