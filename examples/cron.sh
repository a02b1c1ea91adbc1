#!/bin/sh
# Publishes from a machine outside GitHub, taking turns with the workflows. It runs in a clone whose
# origin it may push to, by SSH or git's credential helper. In a crontab:
#
#   */15 * * * *  cd /srv/blog && ./cron.sh https://example.com/
set -eu
site_url=${1:?usage: cron.sh SITE_URL}

# `run` renews the lease while the commands work, and stops them if it is lost. If this process is
# killed, the next run on this machine can prove it and recovers the lease once it has expired.
# With nothing new, `publish` answers already-published and pushes nothing to gh-pages.
exec publish-lease run --target gh-pages --wait 10m --reason "Scheduled publish" -- \
    sh -eus "$site_url" <<'COMMANDS'
git pull --ff-only
hugo --cleanDestinationDir
publish-lease publish --site-dir public --site-url "$1" --posts 'content/{locale}/post/*.md'
COMMANDS
