name: benchmarks
on: pull_request
permissions:
  contents: read
jobs:
  gate:
    runs-on: ${{ vars.GPUBENCH_RUNNER || 'self-hosted' }}
    env:
      GPUBENCH_DEVICE: gpu
      GPUBENCH_PACKAGE: ${{ vars.GPUBENCH_PACKAGE }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - name: Compare with the target branch
        run: bash gate.sh "origin/$GITHUB_BASE_REF" markdown "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: results
          path: |
            build/base.json
            build/new.json
