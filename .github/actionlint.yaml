paths:
  "**/*.yml":
    ignore:
      # GitHub accepts `queue: max`, which is newer than actionlint 1.7.12.
      - 'unexpected key "queue" for "concurrency" section'
