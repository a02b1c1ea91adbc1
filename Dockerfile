# A runner builds this at the start of every job, unless the Action comes from a release tag, so
# each second here is paid on every publish. It sets no USER and no WORKDIR: the runner needs root
# to reach its files, and chooses the directory itself.
ARG BASE=python:3.13-slim-trixie
FROM $BASE

# -B and --no-compile: most of pip, and most of what it installs, is never imported again.
COPY requirements/action.txt /action/requirements/
RUN python -B -m pip install --requirement /action/requirements/action.txt \
        --require-hashes --no-deps --only-binary :all: --no-compile --no-cache-dir \
        --disable-pip-version-check --root-user-action ignore --quiet

# The .pth file lets `python -m publish_lease` run the CLI in this image too.
COPY . /action/
RUN ln -s entrypoint.py /action/main && ln -s entrypoint.py /action/post \
    && echo /action > "$(python -B -c 'import site; print(site.getsitepackages()[0])')/action.pth" \
    && python -I /action/scripts/warm_up.py

ENTRYPOINT ["/action/main"]
