#include "bindings/python/core/threads.hpp"

#include <cxxabi.h>

#include <chrono>
#include <exception>
#include <stdexcept>

#include <nanobind/nanobind.h>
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
  std::exception_ptr raised = nullptr;
};

thread_local ReleasedCall* current_call = nullptr;

}  // namespace

bool keep_going(double /*done*/) {
  ReleasedCall* const call = current_call;
  if (call == nullptr) return true;
  if (!call->raised && Clock::now() >= call->next_look) {
    take_gil(call->thread);
    if (PyErr_CheckSignals() != 0) call->raised = std::make_exception_ptr(nanobind::python_error());
    PyEval_SaveThread();
    call->next_look = Clock::now() + kBetweenLooks;
  }
  return !call->raised;
}

void run_released(const std::function<void()>& work) {
  ReleasedCall call{.thread = PyEval_SaveThread(), .next_look = Clock::now() + kBetweenLooks};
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
