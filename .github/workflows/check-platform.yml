# The tests cannot reach github.com, so some of what publish-lease expects of it rests on others'
# word. Start this by hand, on github.com or an Enterprise server, and read the run's summary.
#
# It leaves behind the state branch below, and refs under refs/publish-locks/ and
# refs/publish-builds/. Delete all or none: a lock without its state branch is `corrupt`.
#
# Use replace-pages-site only in a repository whose Pages site you do not need. The site's source
# must be "GitHub Actions" for that check, and a branch for the one called pages.
name: Check the platform
on:
  workflow_dispatch:
    inputs:
      pages:
        description: Also push an empty commit to the Pages branch, to see whether it starts a build
        type: boolean
      replace-pages-site:
        description: Also REPLACE this repository's Pages site, to check deployments by artifact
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

  # Two builds of one commit go live, each named by a commit of the state branch. The script then
  # deploys those two artifacts again, to see which versions Pages takes.
  pages-by-artifact:
    needs: check
    if: ${{ !cancelled() && inputs.replace-pages-site }}
    runs-on: ubuntu-latest
    environment: github-pages
    permissions:
      contents: write
      actions: read
      pages: write
      id-token: write
    steps:
      - uses: actions/checkout@v7
      - run: |
          mkdir -p public/.well-known
          echo '<title>Platform check</title>' >public/index.html
          echo "first $GITHUB_RUN_ID.$GITHUB_RUN_ATTEMPT" >public/.well-known/build.txt
      - name: Deploy through the Docker action
        uses: ./
        with:
          command: deploy
          target: environment:github-pages
          state-branch: ${{ env.STATE_BRANCH }}
          site-dir: public
      - run: echo "second $GITHUB_RUN_ID.$GITHUB_RUN_ATTEMPT" >public/.well-known/build.txt
      - name: Deploy through the native action
        uses: ./native
        with:
          command: deploy
          target: environment:github-pages
          state-branch: ${{ env.STATE_BRANCH }}
          site-dir: public
      - name: Check the rule for pages_build_version
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: python3 scripts/check_platform.py pages-versions 120 | tee -a "$GITHUB_STEP_SUMMARY"
