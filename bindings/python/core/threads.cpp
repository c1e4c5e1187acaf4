#include "bindings/python/core/threads.hpp"

#include <cxxabi.h>

#include <chrono>
#include <exception>
#include <stdexcept>

#include <nanobind/stl/optional.h>
#include <ketwarp/error.hpp>

namespace ketwarp::python {
namespace {

using Clock = std::chrono::steady_clock;

// Taking the GIL from a busy thread can cost 5 ms.
constexpr std::chrono::milliseconds kBetweenLooks{100};

// Before 3.14, Python ends a daemon thread that asks for the GIL at shutdown by unwinding its stack, which
// aborts the process when it meets a catch-all. Later releases leave the thread asleep, and so does this.
void take_gil(PyThreadState* thread) {
  try {
    PyEval_RestoreThread(thread);
  } catch (const abi::__forced_unwind&) {
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

struct ReleasedCall {
  PyThreadState* thread = nullptr;
  Clock::time_point next_look;
  nanobind::handle bar;
  std::exception_ptr raised = nullptr;
  std::optional<double> note = {};
  bool notes_interrupt = false;
  bool is_interrupted = false;
};

thread_local ReleasedCall* current_call = nullptr;

}  // namespace

bool with_gil(const std::function<void()>& work) {
  ReleasedCall& call = *current_call;
  if (call.raised) return false;
  take_gil(call.thread);
  try {
    work();
  } catch (const nanobind::python_error& error) {
    const bool is_noted = call.notes_interrupt && error.matches(PyExc_KeyboardInterrupt) &&
                          !std::exchange(call.is_interrupted, true);
    if (!is_noted) call.raised = std::current_exception();
  } catch (const std::exception&) {
    call.raised = std::current_exception();
  }
  PyEval_SaveThread();
  return !call.raised;
}

bool keep_going(double done) {
  ReleasedCall* const call = current_call;
  if (call == nullptr) return true;
  if (!call->raised && Clock::now() >= call->next_look) {
    with_gil([=] {
      if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
      if (call->bar.is_valid()) call->bar(done, call->note);
    });
    call->next_look = Clock::now() + kBetweenLooks;
  }
  return !call->raised;
}

bool note_interrupt() {
  current_call->notes_interrupt = true;
  return current_call->is_interrupted;
}

void set_progress_note(double value) { current_call->note = value; }

void run_released(const std::function<void()>& work, nanobind::handle bar) {
  ReleasedCall call{.thread = PyEval_SaveThread(), .next_look = Clock::now() + kBetweenLooks, .bar = bar};
  ReleasedCall* const outer = std::exchange(current_call, &call);  // A signal handler may call in again.
  std::exception_ptr failure;
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  current_call = outer;
  take_gil(call.thread);
  if (call.raised) std::rethrow_exception(call.raised);
  if (failure) std::rethrow_exception(failure);
}

void TurnLock::lock() {
  if (holder_ == std::this_thread::get_id()) {
    throw std::runtime_error("this object is in the middle of a call that a signal handler interrupted");
  }
  if (!mutex_.try_lock()) {
    while (!mutex_.try_lock_for(kBetweenLooks)) {
      if (!keep_going(0)) throw Error(ErrorKind::cancelled, "the wait was cancelled");
    }
  }
  holder_ = std::this_thread::get_id();
}

void TurnLock::unlock() {
  holder_ = std::thread::id();
  mutex_.unlock();
}

}  // namespace ketwarp::python
