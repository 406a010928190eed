#pragma once

#include <Python.h>

#include <chrono>
#include <thread>

// Before 3.14, a Python that is ending unwinds any other thread that wants the GIL, which aborts the process in
// nanobind's guards. These let such a thread sleep instead, as later releases do.
namespace fatwood::bindings {

template <typename Take>
auto take_gil_or_sleep(const Take& take) noexcept {
  try {
    return take();
  } catch (...) {
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

class WithGil {
 public:
  WithGil() = default;
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_ = take_gil_or_sleep(PyGILState_Ensure);
};

class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    take_gil_or_sleep([this] { PyEval_RestoreThread(state_); });
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

}  // namespace fatwood::bindings
