#include "bindings/c/handles.hpp"

#include <array>
#include <mutex>
#include <set>
#include <unordered_map>
#include <utility>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

#include "linalg/runtime/fork.hpp"

namespace ketwarp::c {
namespace {

using Id = std::uintptr_t;
static_assert(sizeof(Id) == 8, "a handle needs 64 bits");

constexpr Id kNone = 0;
// No address lies here, so a collector that inspects pointers leaves handles alone.
constexpr Id kFirstId = Id{0x4b57} << 48;

struct Entry {
  Owned owned;
  Id owner = kNone;
};

struct Scope {
  Id thread = kNone;
  Id outer = kNone;
  Id inner = kNone;
  bool cancelled = false;
  std::set<Id> members;
};

// Plain numbers, so that the host may still call in while its thread or process is ending.
thread_local Id this_thread = kNone;
thread_local Id scope_of_call = kNone;

struct HandleTable {
  std::mutex mutex;
  Id next = kFirstId;
  std::unordered_map<Id, Entry> entries;
  std::unordered_map<Id, Scope> scopes;
  std::unordered_map<Id, Id> innermost;  // of each thread that has a scope

  Kind kind_of(Id id, std::string_view name) const {
    if (const auto found = entries.find(id); found != entries.end()) return found->second.owned.kind;
    if (scopes.contains(id)) return Kind::scope;
    const char* fault = id == kNone                   ? "is null"
                        : id >= kFirstId && id < next ? "has been released"
                                                      : "is not a handle";
    throw HandleError(fmt::format("'{}' {}", name, fault));
  }

  Entry& entry(Id id) {
    if (kind_of(id, "handle") == Kind::scope)
      throw HandleError("'handle' is a scope, which only kw_scope_close and kw_scope_cancel take");
    return entries.at(id);
  }

  Scope& scope(Id id) {
    if (const Kind kind = kind_of(id, "scope"); kind != Kind::scope) refuse_kind("scope", kind, "a scope");
    return scopes.at(id);
  }

  bool is_cancelled(Id id) const {
    const auto found = scopes.find(id);
    return found == scopes.end() || found->second.cancelled;
  }

  void require_going_on() const {
    if (scope_of_call != kNone && is_cancelled(scope_of_call))
      throw Error(ErrorKind::cancelled, "the scope was cancelled");
  }

  // Returns the innermost of them.
  Id cancel_from(Id id) {
    while (true) {
      Scope& scope = scopes.at(id);
      scope.cancelled = true;
      if (scope.inner == kNone) return id;
      id = scope.inner;
    }
  }

  Owned remove(Id id) {
    auto node = entries.extract(id);
    if (node.empty()) return {};
    if (node.mapped().owner != kNone) scopes.at(node.mapped().owner).members.erase(id);
    return std::move(node.mapped().owned);
  }

  // It has no members and no inner scope. Returns the one around it.
  Id remove_scope(Id id) {
    const Scope scope = std::move(scopes.extract(id).mapped());
    if (scope.outer == kNone) {
      innermost.erase(scope.thread);
    } else {
      innermost.at(scope.thread) = scope.outer;
      scopes.at(scope.outer).inner = kNone;
    }
    return scope.outer;
  }
};

// Never destroyed, so that a static object of the host can still release its handles.
HandleTable& the_table() {
  static auto* const table = new HandleTable;
  return *table;
}

std::mutex& table_mutex() { return the_table().mutex; }
[[maybe_unused]] const bool kTableSurvivesForks = detail::hold_across_forks<table_mutex>();

Id id_of(const void* handle) { return reinterpret_cast<Id>(handle); }
void* handle_of(Id id) { return reinterpret_cast<void*>(id); }  // NOLINT(performance-no-int-to-ptr)

std::string_view name_of(Kind kind) {
  static constexpr std::array kNames = {"a scope",  "a circuit",    "an observable", "a noise model",
                                        "a state",  "an objective", "a batch",       "a run of shots",
                                        "an array", "a result"};
  return kNames.at(static_cast<std::size_t>(kind));
}

}  // namespace

void refuse_kind(std::string_view name, Kind found, std::string_view wanted) {
  throw HandleError(fmt::format("'{}' is {}, not {}", name, name_of(found), wanted));
}

Kind kind_of(const void* handle, std::string_view name) {
  HandleTable& table = the_table();
  const std::scoped_lock lock(table.mutex);
  return table.kind_of(id_of(handle), name);
}

std::shared_ptr<void> look_up(const void* handle, Kind kind, std::string_view name) {
  HandleTable& table = the_table();
  const std::scoped_lock lock(table.mutex);
  if (const Kind found = table.kind_of(id_of(handle), name); found != kind)
    refuse_kind(name, found, name_of(kind));
  return table.entries.at(id_of(handle)).owned.object;
}

void issue(std::span<const Owned> objects, std::span<void*> handles) {
  HandleTable& table = the_table();
  const std::scoped_lock lock(table.mutex);
  table.require_going_on();
  const Id first = table.next;
  try {
    for (std::size_t k = 0; k < objects.size(); ++k) {
      const Id id = table.next++;
      table.entries.emplace(id, Entry{objects[k], scope_of_call});
      if (scope_of_call != kNone) table.scopes.at(scope_of_call).members.insert(id);
      handles[k] = handle_of(id);
    }
  } catch (...) {
    for (Id id = first; id < table.next; ++id) table.remove(id);
    throw;
  }
}

void release(const void* handle) {
  HandleTable& table = the_table();
  Owned doomed;  // Freeing may wait for a device, so it comes after the lock.
  const std::scoped_lock lock(table.mutex);
  table.entry(id_of(handle));
  doomed = table.remove(id_of(handle));
}

void move_out(const void* handle) {
  HandleTable& table = the_table();
  const std::scoped_lock lock(table.mutex);
  Entry& entry = table.entry(id_of(handle));
  if (entry.owner == kNone) return;
  Scope& from = table.scopes.at(entry.owner);
  auto member = from.members.extract(id_of(handle));
  if (from.outer != kNone) table.scopes.at(from.outer).members.insert(std::move(member));
  entry.owner = from.outer;
}

void* open_scope() {
  HandleTable& table = the_table();
  const std::scoped_lock lock(table.mutex);
  table.require_going_on();
  const Id id = table.next++;
  if (this_thread == kNone) this_thread = id;
  table.scopes.emplace(id, Scope{.thread = this_thread, .outer = scope_of_call});
  try {
    table.innermost[this_thread] = id;
  } catch (...) {
    table.scopes.erase(id);
    throw;
  }
  if (scope_of_call != kNone) table.scopes.at(scope_of_call).inner = id;
  return handle_of(id);
}

// Allocates nothing, since it is what a host does when memory has run out.
void close_scope(const void* scope) {
  HandleTable& table = the_table();
  const Id outermost = id_of(scope);
  std::unique_lock lock(table.mutex);
  table.scope(outermost);
  // Cancelled scopes gain no members but from inner ones. Another thread may be closing them too.
  for (Id id = table.cancel_from(outermost); table.scopes.contains(outermost);) {
    if (!table.scopes.contains(id)) id = table.cancel_from(outermost);
    const std::set<Id>& members = table.scopes.at(id).members;
    if (members.empty()) {
      id = table.remove_scope(id);
      continue;
    }
    Owned doomed = table.remove(*members.rbegin());
    lock.unlock();
    doomed = {};
    lock.lock();
  }
}

void cancel_scope(const void* scope) {
  HandleTable& table = the_table();
  const std::scoped_lock lock(table.mutex);
  table.scope(id_of(scope));
  table.cancel_from(id_of(scope));
}

void begin_call() {
  scope_of_call = kNone;
  if (this_thread == kNone) return;
  HandleTable& table = the_table();
  const std::scoped_lock lock(table.mutex);
  if (const auto found = table.innermost.find(this_thread); found != table.innermost.end())
    scope_of_call = found->second;
  table.require_going_on();
}

bool is_cancelled() {
  if (scope_of_call == kNone) return false;
  HandleTable& table = the_table();
  const std::scoped_lock lock(table.mutex);
  return table.is_cancelled(scope_of_call);
}

}  // namespace ketwarp::c
