// Holds the suite's declarations of cuDNN against its header, if that is installed. It passes by
// compiling.
#include "suites/softmax/cudnn_api.hpp"

#include "tests/vendor_api.hpp"

#if defined(GPUBENCH_CUDA) && __has_include(<cudnn.h>)
#include <cudnn.h>

namespace gpubench::softmax::cudnn_api {

static_assert(CUDNN_STATUS_SUCCESS == 0 && tensor_nchw == CUDNN_TENSOR_NCHW);
static_assert(data_float == CUDNN_DATA_FLOAT && data_half == CUDNN_DATA_HALF &&
              data_bfloat16 == CUDNN_DATA_BFLOAT16);
static_assert(softmax_accurate == CUDNN_SOFTMAX_ACCURATE &&
              softmax_mode_instance == CUDNN_SOFTMAX_MODE_INSTANCE);
GPUBENCH_ASSERT_DECLARES(get_version, cudnnGetVersion);
GPUBENCH_ASSERT_DECLARES(create, cudnnCreate);
GPUBENCH_ASSERT_DECLARES(destroy, cudnnDestroy);
GPUBENCH_ASSERT_DECLARES(set_stream, cudnnSetStream);
GPUBENCH_ASSERT_DECLARES(create_tensor, cudnnCreateTensorDescriptor);
GPUBENCH_ASSERT_DECLARES(destroy_tensor, cudnnDestroyTensorDescriptor);
GPUBENCH_ASSERT_DECLARES(set_tensor_4d, cudnnSetTensor4dDescriptor);
GPUBENCH_ASSERT_DECLARES(softmax_forward, cudnnSoftmaxForward);

}  // namespace gpubench::softmax::cudnn_api
#endif
