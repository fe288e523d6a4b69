// The Python module edge._core.
#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>
#endif

#include "common/binding.h"

PYBIND11_MODULE(_core, module) {
#ifdef _OPENMP
  // A forked child would wait forever for threads that it does not have.
  pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
#endif

  module.attr("VECTOR_PATH") = EDGE_VECTOR_PATH;
  edge::bind_common(module);
  edge::bind_locate(module);
  edge::bind_published(module);
  edge::bind_linear(module);
  edge::bind_matrix(module);
  edge::bind_tracking(module);
  edge::bind_fusion(module);
}
