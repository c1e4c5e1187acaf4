// Versions, devices, lifetimes, and questions that several kinds of handle answer.
#include <string>

#include "bindings/c/objects.hpp"

using namespace ketwarp;
using namespace ketwarp::c;

namespace {

template <class Handle>
Held<Handle> held_as(const void* handle) {
  return {static_cast<const Handle*>(handle), "handle"};
}

std::vector<std::string> warnings_of(const void* handle) {
  switch (const Kind kind = kind_of(handle, "handle")) {
    case Kind::circuit: return held_as<kw_circuit>(handle)->warnings();
    case Kind::observable: return held_as<kw_observable>(handle)->warnings;
    case Kind::state: return held_as<kw_state>(handle)->warnings();
    case Kind::objective: return held_as<kw_objective>(handle)->warnings();
    case Kind::batch: return held_as<kw_batch>(handle)->warnings();
    case Kind::shots: return held_as<kw_shots>(handle)->results.warnings;
    case Kind::result: return held_as<kw_result>(handle)->report.warnings;
    default:
      refuse_kind("handle", kind, "a circuit, observable, state, objective, batch, result or run of shots");
  }
}

Backend backend_of(const void* handle) {
  switch (const Kind kind = kind_of(handle, "handle")) {
    case Kind::state: return held_as<kw_state>(handle)->backend();
    case Kind::objective: return held_as<kw_objective>(handle)->backend();
    case Kind::batch: return held_as<kw_batch>(handle)->backend();
    case Kind::shots: return held_as<kw_shots>(handle)->results.backend;
    case Kind::result: return held_as<kw_result>(handle)->report.backend;
    default: refuse_kind("handle", kind, "a state, objective, batch, result or run of shots");
  }
}

}  // namespace

const char* kw_version() { return KETWARP_VERSION; }
int32_t kw_version_number() { return KETWARP_VERSION_NUMBER; }

kw_status kw_device_count(int32_t* gpus) {
  return computed(gpus, "gpus", [] {
    const Device last = list_devices().usable.back().device;
    return last.is_gpu() ? last.index() + 1 : 0;
  });
}

kw_status kw_device_name(int32_t device, char* text, int64_t capacity, int64_t* length) {
  return guarded([&] { give_text(describe(device_of(device)).name, text, capacity, length); });
}

kw_status kw_device_memory(int32_t device, int64_t* in_use, int64_t* available) {
  return guarded([&] {
    required(in_use, "in_use") = static_cast<int64_t>(pool_statistics(device_of(device)).bytes_in_use);
    required(available, "available") = static_cast<int64_t>(available_bytes(device_of(device)));
  });
}

kw_status kw_device_trim(int32_t device) {
  return guarded([&] { trim_pool(device_of(device)); });
}

kw_status kw_warnings(const void* handle, char* text, int64_t capacity, int64_t* length) {
  return guarded([&] {
    std::string lines;
    for (const std::string& warning : warnings_of(handle)) lines += warning + '\n';
    give_text(lines, text, capacity, length);
  });
}

kw_status kw_backend(const void* handle, char* text, int64_t capacity, int64_t* length) {
  return guarded([&] { give_text(to_string(backend_of(handle)), text, capacity, length); });
}

kw_status kw_release(const void* handle) {
  return caught([&] { release(handle); });
}

kw_status kw_scope_open(kw_scope** scope) {
  return guarded([&] { *scope = static_cast<kw_scope*>(open_scope()); }, scope);
}

kw_status kw_scope_close(kw_scope* scope) {
  return caught([&] { close_scope(scope); });
}

kw_status kw_scope_move_out(const void* handle) {
  return caught([&] { move_out(handle); });
}

kw_status kw_scope_cancel(kw_scope* scope) {
  return caught([&] { cancel_scope(scope); });
}
