.on_gpu:
  image: nvidia/cuda:13.0.0-devel-ubuntu24.04
  tags: [gpu]
  resource_group: gpu
  variables:
    GIT_DEPTH: "0"
    GPUBENCH_DEVICE: gpu
  before_script:
    - hash @PROGRAMS@ || { apt-get update && apt-get install -y @PACKAGES@; }

benchmarks:
  extends: .on_gpu
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - target=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - bash gate.sh "$target" junit build/verdicts.xml
  artifacts:
    when: always
    paths: [build/base.json, build/new.json]
    reports:
      junit: build/verdicts.xml

nightly:
  extends: .on_gpu
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - bash nightly.sh
  artifacts:
    when: always
    paths: [build/page, build/tonight.json]

pages:
  stage: deploy
  image: busybox
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
      when: always
  script:
    - cp -r build/page public
  artifacts:
    paths: [public]
