# A runner builds this at the start of every job, unless the Action comes from a release tag, so
# each second here is paid on every publish. It sets no USER and no WORKDIR: the runner needs root
# to reach its files, and chooses the directory itself.
ARG BASE=python:3.13-slim-trixie
FROM $BASE

# -B: what the installer imports is never imported again.
COPY bootstrap /action/bootstrap/
COPY requirements/action.txt /action/requirements/
RUN python -I -B /action/bootstrap/install.py /action/requirements/action.txt /dependencies

# The .pth file lets `python -m publish_lease` run the CLI in this image too.
COPY . /action/
RUN ln -s entrypoint.py /action/main && ln -s entrypoint.py /action/post \
    && printf '/action\n/dependencies\n' \
        > "$(python -B -c 'import site; print(site.getsitepackages()[0])')/action.pth" \
    && python -I /action/scripts/warm_up.py

ENTRYPOINT ["/action/main"]
