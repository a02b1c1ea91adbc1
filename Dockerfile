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

# Every step starts in a new container, and the base image has no bytecode even for the standard
# library. Importing the package once compiles what a step needs and nothing else.
COPY . /action/
RUN cd /action \
    && pwd > "$(python -B -c 'import site; print(site.getsitepackages()[0])')/action.pth" \
    && for stage in main post; do \
        { echo '#!/usr/local/bin/python -I'; cat entrypoint.py; } > $stage && chmod +x $stage; \
    done \
    && python -I -c 'import importlib, pkgutil, publish_lease; \
[importlib.import_module(module.name) \
 for module in pkgutil.walk_packages(publish_lease.__path__, "publish_lease.") \
 if not module.name.endswith("__main__")]'

ENTRYPOINT ["/action/main"]
