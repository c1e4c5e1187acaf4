#include "simulator/wide/run_part.hpp"

#include <ketwarp/communicator.hpp>

#include "simulator/placement/watch.hpp"
#include "simulator/reductions/reduction.hpp"
#include "simulator/shots/whole_shots.hpp"

namespace ketwarp::detail {

ShotResults run_shot_part(const ShotParts& parts, std::size_t index, const Circuit& circuit,
                          std::span<const double> parameters, const ShotRequest& request,
                          const Options& options, ProgressShare share) {
  Options own = options;
  if (options.progress) {
    own.progress = [&](double done) {
      const double of_parts = (static_cast<double>(index) + done) / static_cast<double>(parts.parts().size());
      return options.progress(share.before + (of_parts * share.size));
    };
  }
  const auto report = [&] { ask_progress(own.progress, 0); };
  rank_count(own) > 1 ? together(*own.communicator, report) : report();

  const ShotPart& part = parts.parts()[index];
  ShotResults found;
  for_region(ShotParts::name_of(part), part.qubits.size(), [&] {
    require_indexable(static_cast<int>(part.qubits.size()), own, 1);
    found = run_program(circuit, parameters, parts.program_of(part), request, own);
  });
  return found;
}

}  // namespace ketwarp::detail
