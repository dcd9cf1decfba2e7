benchmarks:
  image: nvidia/cuda:13.0.0-devel-ubuntu24.04
  tags: [gpu]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  resource_group: gpu
  variables:
    GIT_DEPTH: "0"
    GPUBENCH_DEVICE: gpu
  script:
    - hash cmake curl git || { apt-get update && apt-get install -y cmake curl git; }
    - target=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - bash gate.sh "$target" junit build/verdicts.xml
  artifacts:
    when: always
    paths: [build/base.json, build/new.json]
    reports:
      junit: build/verdicts.xml
