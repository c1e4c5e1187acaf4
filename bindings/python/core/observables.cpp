// Pauli sums and molecules. They need no guard: nothing here changes one.
#include <filesystem>

#include <nanobind/stl/filesystem.h>
#include <ketwarp/molecule.hpp>

#include "bindings/python/core/module.hpp"
#include "bindings/python/core/threads.hpp"

namespace ketwarp::python {
namespace {

using NamedTerms = std::vector<std::pair<std::string, double>>;
using Number = std::optional<int>;

Hamiltonian warned(Hamiltonian read) {
  emit_warnings(read.warnings);
  return read;
}

void bind_pauli_sum(nb::module_& module) {
  bind_choices(module, "FirstQubit", kFirstQubits);
  bind_choices(module, "SpinOrder", kSpinOrders);
  nb::class_<HamiltonianConventions>(module, "Conventions")
      .def("__init__",
           [](HamiltonianConventions* self, const std::optional<FirstQubit>& first, SpinOrder order) {
             new (self) HamiltonianConventions{.spin_order = order};
             if (first) self->first_qubit = first;
           });
  nb::class_<PauliSum>(module, "PauliSum")
      .def("size", [](const PauliSum& sum) { return sum.terms().size(); })
      .def("qubits", &PauliSum::qubits)
      .def("terms", [](const PauliSum& sum) {
        NamedTerms terms;
        for (const auto& [string, coefficient] : sum.terms())
          terms.emplace_back(to_string(string), coefficient);
        return terms;
      });
  // Letter k of a label is on qubit k.
  module.def("sum_of_labels", [](const NamedTerms& terms) {
    PauliSum sum;
    for (const auto& [label, coefficient] : terms) {
      PauliString string;
      for (int qubit = 0; qubit < std::ssize(label); ++qubit) string.set({qubit, label[qubit]});
      sum.add(string, coefficient);
    }
    return sum;
  });
  module.def("sum_of_factors", [](const NamedTerms& terms) {
    PauliSum sum;
    for (const auto& [factors, coefficient] : terms) sum.add(coefficient, factors);
    return sum;
  });
  module.def("scaled_sum", [](const std::vector<const PauliSum*>& parts, double scale) {
    PauliSum sum;
    for (const PauliSum* part : parts) sum.add(*part, scale);
    return sum;
  });
  module.def("multiply", [](const PauliSum& left, const PauliSum& right) {
    PauliProduct product = watched([&] { return multiply(left, right); });
    return std::pair(std::move(product.real), std::move(product.imaginary));
  });
}

nb::dict fields_of(const Molecule& molecule) {
  nb::dict fields;
  fields["orbitals"] = molecule.orbitals;
  fields["unrestricted"] = molecule.unrestricted;
  fields["core_energy"] = molecule.core_energy;
  fields["one_body"] = to_numpy(molecule.one_body);
  fields["two_body"] = to_numpy(molecule.two_body);
  fields["electrons"] = molecule.electrons;
  fields["spin"] = molecule.spin;
  fields["symmetry"] = molecule.symmetry;
  fields["orbital_symmetries"] = molecule.orbital_symmetries;
  return fields;
}

void bind_hamiltonian(nb::module_& module) {
  nb::class_<Hamiltonian>(module, "Hamiltonian")
      .def("__init__", [](Hamiltonian* self, const PauliSum& sum,
                          int qubits) { new (self) Hamiltonian{sum, std::max(qubits, sum.qubits())}; })
      .def(
          "sum", [](const Hamiltonian& self) -> const PauliSum& { return self.sum; },
          nb::rv_policy::reference_internal)
      .def("qubits", [](const Hamiltonian& self) { return self.qubits; })
      .def("spin_order", [](const Hamiltonian& self) { return self.spin_order; })
      .def("is_molecule", [](const Hamiltonian& self) { return self.molecule != nullptr; })
      .def("molecule",
           [](const Hamiltonian& self) { return self.molecule ? fields_of(*self.molecule) : nb::dict(); });
  module.def("parse_hamiltonian", [](std::string_view text, const HamiltonianConventions& conventions) {
    return warned(released([&] { return parse_hamiltonian(text, "<observable>", conventions); }));
  });
  module.def("read_hamiltonian",
             [](const std::filesystem::path& path, const HamiltonianConventions& conventions) {
               return warned(released([&] { return read_hamiltonian(path, conventions); }));
             });
  module.def("jordan_wigner",
             [](int orbitals, bool unrestricted, double core_energy, const Packed<const double>& one_body,
                const Packed<const double>& two_body, Number electrons, Number spin, Number symmetry,
                std::vector<int> orbital_symmetries, SpinOrder order) {
               const auto copied = [](const Packed<const double>& table) {
                 return std::vector(table.data(), table.data() + table.size());
               };
               Molecule molecule = {orbitals,
                                    unrestricted,
                                    core_energy,
                                    copied(one_body),
                                    copied(two_body),
                                    electrons,
                                    spin,
                                    symmetry,
                                    std::move(orbital_symmetries)};
               return watched([&] { return jordan_wigner(std::move(molecule), order); });
             });
}

}  // namespace

void bind_observables(nb::module_& module) {
  bind_pauli_sum(module);
  bind_hamiltonian(module);
}

}  // namespace ketwarp::python
