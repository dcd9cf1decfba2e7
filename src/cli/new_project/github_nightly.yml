name: nightly
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
concurrency: nightly
jobs:
  measure:
    if: github.event_name == 'schedule' || github.ref_name == github.event.repository.default_branch
    runs-on: ${{ vars.GPUBENCH_RUNNER || 'self-hosted' }}
    permissions:
      contents: write
    env:
      GPUBENCH_DEVICE: gpu
      GPUBENCH_PACKAGE: ${{ vars.GPUBENCH_PACKAGE }}
    outputs:
      page: ${{ steps.page.outcome }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - name: Time, store and judge
        run: bash nightly.sh markdown "$GITHUB_STEP_SUMMARY"
      - id: page
        if: ${{ !cancelled() && hashFiles('build/page/index.html') != '' }}
        uses: actions/upload-pages-artifact@v3
        with:
          path: build/page
  publish:
    needs: measure
    if: ${{ !cancelled() && needs.measure.outputs.page == 'success' }}
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
