# Runs this repository's tests every night with a released stressctl.
# Set the repository variable STRESSCTL_TARBALL to the URL of its tarball, or to the tarball's path in this repository.
name: Nightly stress tests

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
concurrency: stressctl-nightly

jobs:
  fetch:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    env:
      TARBALL: ${{ vars.STRESSCTL_TARBALL }}
    steps:
      - uses: actions/checkout@v7
      - name: Fetch stressctl
        run: |
          case ${TARBALL:?set the repository variable STRESSCTL_TARBALL} in
          https://*) curl --fail --location --retry 3 --output "$RUNNER_TEMP/stressctl.tar.gz" "$TARBALL" ;;
          *) cp "$TARBALL" "$RUNNER_TEMP/stressctl.tar.gz" ;;
          esac
      - uses: actions/upload-artifact@v7
        with:
          name: stressctl
          path: ${{ runner.temp }}/stressctl.tar.gz
          retention-days: 7
          overwrite: true

  tests:
    needs: fetch
    uses: ./.github/workflows/stressctl-shards.yml
    with:
      budget: ${{ inputs.budget || '' }}
    permissions:
      contents: read
      pages: write
      id-token: write
