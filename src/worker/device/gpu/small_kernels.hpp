// The few kernels that calibration, eviction and heating need. They are declared here so that the
// rest of this folder is plain C++, which compiles several times faster.
#pragma once

#include <cstdint>
#include <string_view>

#include <gpubench/gpu/runtime.hpp>
#include <gpubench/memory.hpp>

namespace gpubench::gpu {

void launch_empty(Stream stream);

// The driver takes 2 MiB for global variables when it first loads a kernel that has one, as any
// that calls sinf() does. That would fall between the first case's buffers, and their distance can
// change a kernel's time by 3%. So this has it happen before any case.
void allocate_global_variables(Stream stream);

// Counts cycles against the wall clock. `pinned` is room for one number.
double measure_core_clock_mhz(double* pinned, Stream stream);

// An error if this executable holds no code that the current GPU can run.
Status load_empty_kernel();

void fill_with_random_bits(Buffer<std::uint32_t> words, Stream stream);

// Values from -1 to 1, of the type with this name: fp8, f16, bf16, f32 or f64.
void fill_with_random_numbers(std::string_view type, void* data, std::int64_t count, Stream stream);

// One pass of work that draws much power. It only reads the words.
void launch_heating_load(Buffer<std::uint32_t> words, Stream stream);

}  // namespace gpubench::gpu
