// Holds the suite's declarations of NCCL and NVSHMEM against those of their headers that are
// installed. It passes by compiling.
#include "suites/jacobi/libraries.hpp"

#include "tests/vendor_api.hpp"

#if defined(GPUBENCH_CUDA) && __has_include(<nccl.h>)
#include <nccl.h>

namespace gpubench::jacobi::nccl_api {

static_assert(int8 == ncclInt8 && ncclSuccess == 0);
GPUBENCH_ASSERT_DECLARES(get_version, ncclGetVersion);
GPUBENCH_ASSERT_DECLARES(get_unique_id, ncclGetUniqueId);
GPUBENCH_ASSERT_DECLARES(comm_init_rank, ncclCommInitRank);
GPUBENCH_ASSERT_DECLARES(comm_destroy, ncclCommDestroy);
GPUBENCH_ASSERT_DECLARES(group_start, ncclGroupStart);
GPUBENCH_ASSERT_DECLARES(group_end, ncclGroupEnd);
GPUBENCH_ASSERT_DECLARES(send, ncclSend);
GPUBENCH_ASSERT_DECLARES(recv, ncclRecv);

}  // namespace gpubench::jacobi::nccl_api
#endif

#if defined(GPUBENCH_CUDA) && __has_include(<nvshmem_host.h>)
#include <nvshmem_host.h>

namespace gpubench::jacobi::nvshmem_api {

static_assert(signal_set == NVSHMEM_SIGNAL_SET && cmp_ge == NVSHMEM_CMP_GE &&
              status_limited_mpg == NVSHMEM_STATUS_LIMITED_MPG);
GPUBENCH_ASSERT_DECLARES(get_version, nvshmemx_vendor_get_version_info);
GPUBENCH_ASSERT_DECLARES(init, nvshmemx_hostlib_init_attr);
GPUBENCH_ASSERT_DECLARES(init_status, nvshmemx_init_status);
GPUBENCH_ASSERT_DECLARES(finalize, nvshmemx_hostlib_finalize);
GPUBENCH_ASSERT_DECLARES(malloc, nvshmem_malloc);
GPUBENCH_ASSERT_DECLARES(calloc, nvshmem_calloc);
GPUBENCH_ASSERT_DECLARES(free, nvshmem_free);
GPUBENCH_ASSERT_DECLARES(ptr, nvshmem_ptr);
GPUBENCH_ASSERT_DECLARES(putmem_nbi, nvshmemx_putmem_nbi_on_stream);
GPUBENCH_ASSERT_DECLARES(barrier_all, nvshmemx_barrier_all_on_stream);
GPUBENCH_ASSERT_DECLARES(quiet, nvshmemx_quiet_on_stream);
GPUBENCH_ASSERT_DECLARES(signal_op, nvshmemx_signal_op_on_stream);
GPUBENCH_ASSERT_DECLARES(signal_wait_until, nvshmemx_signal_wait_until_on_stream);

}  // namespace gpubench::jacobi::nvshmem_api
#endif
