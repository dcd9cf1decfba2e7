// A stand-in for the few functions of the CUDA driver that facts and counters need.
#include "tests/cupti/fake_library.hpp"

namespace {

int objects[3];

}  // namespace

CUfunction const fake_function = reinterpret_cast<CUfunction>(&objects[0]);
CUfunction const fake_kernel = reinterpret_cast<CUfunction>(&objects[1]);

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
CUresult cuCtxGetCurrent(CUcontext* context) {
  *context = reinterpret_cast<CUcontext>(&objects[2]);
  return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice* device) {
  *device = 0;
  return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  *value = attribute == CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES ? 16 : -1;
  return function == fake_function ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuKernelGetAttribute(int* value, CUfunction_attribute attribute, CUkernel kernel,
                              CUdevice /*device*/) {
  *value = attribute == CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES ? 344 : -1;
  return kernel == reinterpret_cast<CUkernel>(fake_kernel) ? CUDA_SUCCESS
                                                           : CUDA_ERROR_INVALID_HANDLE;
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
