# The tests cannot reach github.com, so some of what publish-lease expects of it rests on others'
# word. Start this by hand, on github.com or an Enterprise server, and read the run's summary.
#
# It leaves behind the state branch below and the lock ref of slot:platform-check. Delete both or
# neither: one without the other is `corrupt`.
name: Check the platform
on:
  workflow_dispatch:
    inputs:
      pages:
        description: Also push an empty commit to the Pages branch, to see whether it starts a build
        type: boolean

permissions:
  contents: write
  actions: read
  pages: read

env:
  STATE_BRANCH: automation/platform-check

defaults:
  run:
    shell: bash # with pipefail, so that `tee` hides no failure

jobs:
  fail-while-holding:
    name: Fail on purpose while holding a lease
    runs-on: ubuntu-latest
    continue-on-error: true
    outputs:
      lease-id: ${{ steps.lease.outputs.lease-id }}
    steps:
      - uses: actions/checkout@v7
      - id: lease
        uses: ./
        with:
          target: slot:platform-check
          state-branch: ${{ env.STATE_BRANCH }}
          ttl: 1m
          wait: 3m
      - run: exit 1

  check:
    needs: fail-while-holding
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - name: Check custom refs, compare-and-swap, atomic pushes, the job id, the post step and Pages
        env:
          GITHUB_TOKEN: ${{ github.token }}
          JOB_ID: ${{ job.check_run_id }}
          LEASE_ID: ${{ needs.fail-while-holding.outputs.lease-id }}
          PAGES: ${{ inputs.pages }}
        run: |
          failed=0
          check() { python3 scripts/check_platform.py "$@" | tee -a "$GITHUB_STEP_SUMMARY" || failed=1; }
          check refs
          check job "$JOB_ID"
          check post-step "$LEASE_ID" "$STATE_BRANCH"
          [ "$PAGES" != true ] || check pages 300
          exit "$failed"
