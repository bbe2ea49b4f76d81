# Runs the nightly matrix in shards, merges them, and publishes the report with those of earlier nights.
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

env:
  STRESSCTL: bin/stressctl

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal
      - run: cargo +1.95 build --release --locked
      # An artifact loses its files' modes unless they are in an archive.
      - run: tar -cf bin.tar -C target/release --transform 's,^,bin/,' stressctl vm-worker
      - uses: actions/upload-artifact@v4
        with:
          name: bin
          path: bin.tar
          retention-days: 7

  shard:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 330
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      BUDGET: ${{ inputs.budget || '4h' }}
      SHARD: ${{ matrix.shard }}
      SHARDS: ${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
      - uses: actions/download-artifact@v4
        with:
          name: bin
      - run: tar -xf bin.tar
      # With earlier nights' times, the tests that a budget cut off and the longest start first.
      - uses: actions/cache/restore@v4
        with:
          path: reports
          key: reports-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: reports-
      # Whether tests failed is for the merge to say.
      - name: Run the shard
        run: scripts/nightly shard "$SHARD/$SHARDS" "shards/$SHARD" --seed "$GITHUB_RUN_NUMBER" --allow-incomplete || test $? = 1
      - if: always()
        run: tar -cf "shard-$SHARD.tar" "shards/$SHARD"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.tar
          retention-days: 7
          overwrite: true

  hunt:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
      - uses: actions/download-artifact@v4
        with:
          name: bin
      - run: tar -xf bin.tar
      - run: scripts/nightly hunt --out hunt --seed "$GITHUB_RUN_NUMBER"
      - if: always()
        run: |
          cat hunt/summary.md >>"$GITHUB_STEP_SUMMARY"
          tar -cf hunt.tar hunt
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: hunt
          path: hunt.tar
          retention-days: 30
          overwrite: true

  merge:
    needs: [build, shard]
    # A shard that died is reported as missing.
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    outputs:
      merged: ${{ steps.merge.outputs.merged }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: "{bin,shard-*}"
          merge-multiple: true
      - run: for archive in ./*.tar; do tar -xf "$archive"; done
      - uses: actions/cache/restore@v4
        with:
          path: reports
          key: reports-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: reports-
      - name: Merge the shards
        id: merge
        run: |
          scripts/nightly merge shards/* || status=$?
          if [ "${status:-0}" -le 1 ] || [ "$status" = 4 ]; then
            cat reports/latest/summary.md >>"$GITHUB_STEP_SUMMARY"
            echo merged=true >>"$GITHUB_OUTPUT"
          fi
          exit "${status:-0}"
      - if: ${{ !cancelled() && steps.merge.outputs.merged }}
        uses: actions/cache/save@v4
        with:
          path: reports
          key: reports-${{ github.run_id }}-${{ github.run_attempt }}
      - if: ${{ !cancelled() && steps.merge.outputs.merged }}
        uses: actions/upload-pages-artifact@v3
        with:
          path: reports

  publish:
    needs: merge
    if: ${{ !cancelled() && needs.merge.outputs.merged }}
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
