# Buttons for whoever is on call: Actions, then "Operate publishing", then "Run workflow".
name: Operate publishing
run-name: ${{ inputs.command }} ${{ inputs.target }}
on:
  workflow_dispatch:
    inputs:
      command:
        description: What to do
        type: choice
        options: [status, revoke, pause, resume, rollback]
      target:
        description: Target (empty means all, for status, pause and resume)
        default: gh-pages
      reason:
        description: Why, for the record (not for status)
      lease-id:
        description: The lease to end, as status shows it (revoke only)
      to:
        description: The publication to restore, if not the last good one (rollback only)

permissions:
  contents: write
  actions: read

# No `concurrency:` here. These commands must get past a run that is stuck.

jobs:
  operate:
    runs-on: ubuntu-latest
    steps:
      # The answer is in the run's summary. A rollback leaves the target paused until you resume.
      - uses: OWNER/publish-lease@v1
        with:
          command: ${{ inputs.command }}
          target: ${{ inputs.target }}
          reason: ${{ inputs.reason }}
          lease-id: ${{ inputs.lease-id }}
          to: ${{ inputs.to }}
