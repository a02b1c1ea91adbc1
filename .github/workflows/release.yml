# Releases the version in publish_lease/__init__.py: publishes the image, then tags a commit whose
# action.yml names that image by digest. The commit is on no branch, so main keeps its Dockerfile.
#
# After the first release, make the package public in its settings. Until then nobody can pull it.
name: Release
on: workflow_dispatch

permissions:
  contents: write
  packages: write

concurrency: release

jobs:
  release:
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7

      - name: Name the release
        id: release
        run: |
          version=$(python3 -c 'import publish_lease; print(publish_lease.__version__)')
          if git ls-remote --exit-code origin "refs/tags/v$version"; then
            echo "::error::v$version is already released. Raise __version__ first."
            exit 1
          fi
          echo "tag=v$version" >>"$GITHUB_OUTPUT"
          echo "image=ghcr.io/${GITHUB_REPOSITORY,,}" >>"$GITHUB_OUTPUT"

      - uses: docker/setup-qemu-action@v4
      - uses: docker/setup-buildx-action@v4
      - uses: docker/login-action@v4
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - id: image
        uses: docker/build-push-action@v7
        with:
          context: .
          platforms: linux/amd64,linux/arm64
          push: true
          tags: ${{ steps.release.outputs.image }}:${{ steps.release.outputs.tag }}
          labels: |
            org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
            org.opencontainers.image.revision=${{ github.sha }}
            org.opencontainers.image.licenses=MIT

      - name: Tag a commit that names the image
        env:
          IMAGE: ${{ steps.release.outputs.image }}@${{ steps.image.outputs.digest }}
          TAG: ${{ steps.release.outputs.tag }}
        run: |
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          git switch --detach
          python3 scripts/pin_image.py "$IMAGE" action.yml
          git commit --message "Release $TAG" action.yml
          # Only the major tag, which users follow, may move.
          git push --atomic origin "HEAD:refs/tags/$TAG" "+HEAD:refs/tags/${TAG%%.*}"
