paths:
  "**/*.yml":
    ignore:
      # GitHub accepts `queue: max`, which is newer than actionlint 1.7.12.
      - 'unexpected key "queue" for "concurrency" section'
      # These are paths in the image, which actionlint looks for in the repository.
      - 'file "/action/(main|post)" does not exist'
