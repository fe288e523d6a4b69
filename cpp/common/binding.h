// What the bindings of all stages share; only they know Python. Each binding checks its arguments, makes the
// result and releases the GIL, unless the work takes only microseconds.
#pragma once

#include <pybind11/complex.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "common/kernel.h"

namespace edge {

namespace py = pybind11;

using Bytes = py::array_t<std::uint8_t, 0>;
constexpr int kMaxSide = 32768;

inline void require(bool condition, const char* message) {
  if (!condition) throw py::value_error(message);
}

inline Gray view(const Bytes& array) {
  require(array.ndim() == 2 && array.size() > 0, "expected a two-dimensional array that is not empty");
  require(array.shape(0) <= kMaxSide && array.shape(1) <= kMaxSide, "the array is too large");
  require(array.shape(1) == 1 || array.strides(1) == 1, "the pixels of a row must be adjacent");
  return {array.data(), int(array.shape(1)), int(array.shape(0)), array.strides(0)};
}

// A new array, with a view of it for a kernel to fill.
struct Output {
  Bytes array;
  GrayOut plane;

  Output(int width, int height) : array({height, width}), plane{array.mutable_data(), width, height, width} {}
  // A value for each cell of the frame, with the cells that its border cuts.
  Output(Gray frame, int cell) : Output(divide_up(frame.width, cell), divide_up(frame.height, cell)) {}
};

template <typename Work>
void without_gil(Work work) {
  py::gil_scoped_release released;
  work();
}

void bind_common(py::module_& module);
void bind_locate(py::module_& module);
void bind_published(py::module_& module);
void bind_linear(py::module_& module);
void bind_matrix(py::module_& module);
void bind_tracking(py::module_& module);
void bind_fusion(py::module_& module);

}  // namespace edge
