# A CUDA 12 toolkit and all else that the build needs, without root. See docs/building.md.
name: gpubench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cuda-version=12.9
  - cuda-nvcc
  - cuda-cccl
  - cuda-cudart-dev
  - cuda-cudart-static
  - cuda-cupti-dev
  - cuda-nvtx-dev
  - cuda-profiler-api
  - cmake>=3.25
  - make
  - ninja
  - cli11
  - fmt
  - libboost-devel
  - nlohmann_json
  - isa-l
  - libcurl
  - yaml-cpp
