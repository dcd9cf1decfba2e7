// Holds the worker's declarations of cuBLAS, NVML and Open MPI against those of their headers that
// are installed. It passes by compiling.
#include "src/worker/device/cublas_api.hpp"
#include "src/worker/device/nvml_api.hpp"
#include "src/worker/ranks/mpi_api.hpp"
#include "tests/vendor_api.hpp"

#if defined(GPUBENCH_CUDA) && __has_include(<cublas_v2.h>)
#include <cublasLt.h>
#include <cublas_v2.h>

namespace gpubench::cublas_api {

static_assert(untransposed == CUBLAS_OP_N && default_algorithm == CUBLAS_GEMM_DEFAULT);
static_assert(compute_f32 == CUBLAS_COMPUTE_32F && compute_f64 == CUBLAS_COMPUTE_64F);
static_assert(data_f32 == CUDA_R_32F && data_f64 == CUDA_R_64F && data_f16 == CUDA_R_16F &&
              data_bf16 == CUDA_R_16BF);
static_assert(transposed == CUBLAS_OP_T && data_fp8 == CUDA_R_8F_E4M3 &&
              attribute_transpose_a == CUBLASLT_MATMUL_DESC_TRANSA);
static_assert(other_architecture == CUBLAS_STATUS_ARCH_MISMATCH &&
              not_supported == CUBLAS_STATUS_NOT_SUPPORTED);
GPUBENCH_ASSERT_DECLARES(create_operation, cublasLtMatmulDescCreate);
GPUBENCH_ASSERT_DECLARES(destroy_operation, cublasLtMatmulDescDestroy);
GPUBENCH_ASSERT_DECLARES(set_attribute, cublasLtMatmulDescSetAttribute);
GPUBENCH_ASSERT_DECLARES(create_layout, cublasLtMatrixLayoutCreate);
GPUBENCH_ASSERT_DECLARES(destroy_layout, cublasLtMatrixLayoutDestroy);
GPUBENCH_ASSERT_DECLARES(matmul, cublasLtMatmul);
GPUBENCH_ASSERT_DECLARES(create, cublasCreate_v2);
GPUBENCH_ASSERT_DECLARES(destroy, cublasDestroy_v2);
GPUBENCH_ASSERT_DECLARES(get_version, cublasGetVersion_v2);
GPUBENCH_ASSERT_DECLARES(set_stream, cublasSetStream_v2);
// The header overloads this one for C++, so the cast picks the library's.
static_assert(test::have_same_abi(
    std::add_pointer_t<decltype(gemm)::Signature>{},
    static_cast<cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int,
                                   int, const void*, const void*, cudaDataType, int, const void*,
                                   cudaDataType, int, const void*, void*, cudaDataType, int,
                                   cublasComputeType_t, cublasGemmAlgo_t)>(cublasGemmEx)));

}  // namespace gpubench::cublas_api
#endif

#if __has_include(<nvml.h>)
#include <nvml.h>
#endif
#if defined(NVML_API_VERSION) && NVML_API_VERSION >= 13
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace gpubench::nvml_api {

static_assert(success == NVML_SUCCESS);
static_assert(die_sensor == NVML_TEMPERATURE_GPU && sm_clock == NVML_CLOCK_SM);
static_assert(power_reasons ==
              (nvmlClocksEventReasonSwPowerCap | nvmlClocksThrottleReasonHwPowerBrakeSlowdown));
static_assert(thermal_reasons ==
              (nvmlClocksEventReasonSwThermalSlowdown | nvmlClocksThrottleReasonHwThermalSlowdown));
static_assert(TemperatureQuery{}.version == nvmlTemperature_v1);
GPUBENCH_ASSERT_DECLARES(init, nvmlInit_v2);
GPUBENCH_ASSERT_DECLARES(driver_version, nvmlSystemGetDriverVersion);
GPUBENCH_ASSERT_DECLARES(card_by_uuid, nvmlDeviceGetHandleByUUID);
GPUBENCH_ASSERT_DECLARES(clock_mhz, nvmlDeviceGetClockInfo);
GPUBENCH_ASSERT_DECLARES(power_mw, nvmlDeviceGetPowerUsage);
GPUBENCH_ASSERT_DECLARES(power_limit_mw, nvmlDeviceGetEnforcedPowerLimit);
GPUBENCH_ASSERT_DECLARES(energy_mj, nvmlDeviceGetTotalEnergyConsumption);
GPUBENCH_ASSERT_DECLARES(compute_processes, nvmlDeviceGetComputeRunningProcesses_v3);
GPUBENCH_ASSERT_DECLARES(mps_processes, nvmlDeviceGetMPSComputeRunningProcesses_v3);
GPUBENCH_ASSERT_DECLARES(parent_of_slice, nvmlDeviceGetDeviceHandleFromMigDeviceHandle);
GPUBENCH_ASSERT_DECLARES(mig_mode, nvmlDeviceGetMigMode);
static_assert(sizeof(Process) == sizeof(nvmlProcessInfo_t) &&
              mig_enabled == NVML_DEVICE_MIG_ENABLE);
GPUBENCH_ASSERT_DECLARES(clock_reasons, nvmlDeviceGetCurrentClocksEventReasons);
GPUBENCH_ASSERT_DECLARES(old_clock_reasons, nvmlDeviceGetCurrentClocksThrottleReasons);
GPUBENCH_ASSERT_DECLARES(temperature, nvmlDeviceGetTemperatureV);
GPUBENCH_ASSERT_DECLARES(old_temperature, nvmlDeviceGetTemperature);

}  // namespace gpubench::nvml_api
#endif

#if __has_include(<openmpi/mpi.h>)
#define OMPI_SKIP_MPICXX
#include <openmpi/mpi.h>

namespace gpubench::mpi_api {

static_assert(undefined == MPI_UNDEFINED && thread_funneled == MPI_THREAD_FUNNELED &&
              max_version_length == MPI_MAX_LIBRARY_VERSION_STRING);
GPUBENCH_ASSERT_DECLARES(init_thread, MPI_Init_thread);
GPUBENCH_ASSERT_DECLARES(finalize, MPI_Finalize);
GPUBENCH_ASSERT_DECLARES(get_library_version, MPI_Get_library_version);
GPUBENCH_ASSERT_DECLARES(comm_dup, MPI_Comm_dup);
GPUBENCH_ASSERT_DECLARES(comm_rank, MPI_Comm_rank);
GPUBENCH_ASSERT_DECLARES(comm_size, MPI_Comm_size);
GPUBENCH_ASSERT_DECLARES(comm_split, MPI_Comm_split);
GPUBENCH_ASSERT_DECLARES(test, MPI_Test);
GPUBENCH_ASSERT_DECLARES(allreduce, MPI_Allreduce);
GPUBENCH_ASSERT_DECLARES(iallreduce, MPI_Iallreduce);
GPUBENCH_ASSERT_DECLARES(allgather, MPI_Allgather);
GPUBENCH_ASSERT_DECLARES(allgatherv, MPI_Allgatherv);
GPUBENCH_ASSERT_DECLARES(sendrecv, MPI_Sendrecv);

}  // namespace gpubench::mpi_api
#endif
