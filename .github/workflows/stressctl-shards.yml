# Runs the profile `nightly` of stressctl.yaml in shards, merges them, and publishes the report with those of earlier
# nights. The workflow that calls this one first uploads a release's tarball as the artifact `stressctl`.
# In the repository's settings, the source of Pages must be GitHub Actions.
name: Shards

on:
  workflow_call:
    inputs:
      budget:
        description: How long each shard may run, up to 5h; by default as the profile says
        type: string
        default: ""
      java-version:
        description: The JDK to test on, or several, one a line
        type: string
        default: "17"
      fail-on-new:
        description: Fail only on failures that the last night did not have
        type: boolean
        default: false

jobs:
  # Every shard and the merge must see the same earlier nights, also when some are run again after the cache has changed.
  history:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/cache/restore@v5
        with:
          path: reports
          key: reports-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: reports-
      # An artifact loses its links and its files' modes unless they are in an archive.
      - name: Pack the earlier nights
        run: mkdir -p reports && tar -cf history.tar reports
      - uses: actions/upload-artifact@v7
        with:
          name: history
          path: history.tar
          retention-days: 7
          overwrite: true

  shard:
    needs: history
    runs-on: ubuntu-24.04
    timeout-minutes: 330
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      BUDGET: ${{ inputs.budget }}
      JAVA_VERSIONS: ${{ inputs.java-version }}
      SHARD: ${{ matrix.shard }}
      SHARDS: ${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: ${{ inputs.java-version }}
      - uses: actions/download-artifact@v8
        with:
          pattern: "{stressctl,history}"
          merge-multiple: true
          path: ${{ runner.temp }}
      # Whether tests failed, or were cut off, is for the merge to say.
      - name: Run the shard
        run: |
          tar -xf "$RUNNER_TEMP"/stressctl*.tar.gz -C "$RUNNER_TEMP" --strip-components=1
          tar -xf "$RUNNER_TEMP/history.tar"
          options=(--shard "$SHARD/$SHARDS" --out "shards/$SHARD" --seed "$GITHUB_RUN_NUMBER" --allow-incomplete)
          if [ -n "$BUDGET" ]; then options+=(--budget "$BUDGET"); fi
          mapfile -t releases < <(grep -o '^[0-9]*' <<<"$JAVA_VERSIONS")
          if [ "${#releases[@]}" -gt 1 ]; then
            for release in "${releases[@]}"; do
              home=JAVA_HOME_${release}_X64
              options+=(--jdk "${!home}")
            done
          fi
          if [ -e reports/latest/results.json ]; then options+=(--durations reports/latest); fi
          "$RUNNER_TEMP/bin/stressctl" run --profile nightly "${options[@]}" || [ $? = 1 ]
      - name: Pack the shard
        if: always()
        run: tar -cf "shard-$SHARD.tar" "shards/$SHARD"
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.tar
          retention-days: 7
          overwrite: true

  merge:
    needs: [history, shard]
    # A shard that died is reported as missing.
    if: ${{ !cancelled() && needs.history.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
    env:
      FAIL_ON_NEW: ${{ inputs.fail-on-new }}
    outputs:
      site: ${{ steps.merge.outputs.site }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: "{stressctl,history,shard-*}"
          merge-multiple: true
          path: ${{ runner.temp }}
      - name: Merge the shards
        id: merge
        run: |
          tar -xf "$RUNNER_TEMP"/stressctl*.tar.gz -C "$RUNNER_TEMP" --strip-components=1
          for archive in "$RUNNER_TEMP"/*.tar; do tar -xf "$archive"; done
          PATH=$RUNNER_TEMP/bin:$PATH
          options=()
          if [ "$FAIL_ON_NEW" = true ]; then options+=(--fail-on-new); fi
          status=0
          stressctl merge shards/* "${options[@]}" || status=$?
          # A night that failed (1) or is incomplete (4) is published too.
          case $status in 0 | 1 | 4) ;; *) exit "$status" ;; esac
          stressctl prune --keep 30
          stressctl index
          cat reports/latest/summary.md >>"$GITHUB_STEP_SUMMARY"
          # A job that is run again finds its first artifact still there, and Pages refuses two of one name.
          echo "site=github-pages-$GITHUB_RUN_ATTEMPT" >>"$GITHUB_OUTPUT"
          exit "$status"
      - if: ${{ !cancelled() && steps.merge.outputs.site }}
        uses: actions/cache/save@v5
        with:
          path: reports
          key: reports-${{ github.run_id }}-${{ github.run_attempt }}
      - if: ${{ !cancelled() && steps.merge.outputs.site }}
        uses: actions/upload-pages-artifact@v5
        with:
          name: ${{ steps.merge.outputs.site }}
          path: reports
          retention-days: 7

  publish:
    needs: merge
    if: ${{ !cancelled() && needs.merge.outputs.site }}
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
        with:
          artifact_name: ${{ needs.merge.outputs.site }}
