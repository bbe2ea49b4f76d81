# Builds the release's tarball, and with it runs the nightly matrix and a hunt.
# docs/nightly.md says what the repository needs for it.
name: Nightly

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:
    inputs:
      budget:
        description: How long each shard may run, up to 5h
        default: 4h

permissions:
  contents: read

# Each night builds on the history that the last one saved.
concurrency: nightly

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install 1.95 --profile minimal
      - run: cargo +1.95 build --release --locked
      - run: BIN=target/release scripts/package dist
      - uses: actions/upload-artifact@v7
        with:
          name: stressctl
          path: dist/*.tar.gz
          retention-days: 7
          overwrite: true

  tests:
    needs: build
    uses: ./.github/workflows/stressctl-shards.yml
    with:
      budget: ${{ inputs.budget || '' }}
      java-version: |
        17
        21
        25
    permissions:
      contents: read
      pages: write
      id-token: write

  hunt:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 25
      - uses: actions/download-artifact@v8
        with:
          name: stressctl
      - run: tar -xf stressctl*.tar.gz --strip-components=1 --wildcards '*/bin/*'
      - run: STRESSCTL=bin/stressctl scripts/nightly hunt --out hunt --seed "$GITHUB_RUN_NUMBER"
      - if: always()
        run: |
          cat hunt/summary.md >>"$GITHUB_STEP_SUMMARY"
          tar -cf hunt.tar hunt
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: hunt
          path: hunt.tar
          retention-days: 30
          overwrite: true
